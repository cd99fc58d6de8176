/** `start` and `stop` Kafka and Redis on fixed ports, or `share COMMAND…` one broker with a command. */
import { fork, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, rm } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SHARED_BROKERS_VARIABLE, startKafka, startRedis } from './index.js';
import { CACHE_DIR } from './programs.js';

const KAFKA_PORT = 19092;
const REDIS_PORT = 16379;

/** A socket, unlike a pid file, cannot come to name some other process. */
const CONTROL_SOCKET = join(CACHE_DIR, 'services.sock');

async function reachKeeper(): Promise<Socket | null> {
  const socket = connect(CONTROL_SOCKET);
  return once(socket, 'connect').then(
    () => socket,
    () => null,
  );
}

/** Runs in the background, and owns the services until something is written to its socket. */
async function keep(): Promise<void> {
  const services = await Promise.all([startKafka(KAFKA_PORT), startRedis(REDIS_PORT)]);
  await mkdir(CACHE_DIR, { recursive: true });
  await rm(CONTROL_SOCKET, { force: true });
  createServer((socket) =>
    socket.once('data', async () => {
      await Promise.all(services.map((service) => service.stop()));
      process.exit(0);
    }),
  ).listen(CONTROL_SOCKET, () => process.send?.('ready'));
}

async function start(): Promise<void> {
  if (!(await reachKeeper())) {
    const keeper = fork(fileURLToPath(import.meta.url), ['keep'], {
      detached: true,
      stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    });
    keeper.stderr?.pipe(process.stderr);
    keeper.on('close', () => process.exit(1));
    await once(keeper, 'message');
  }
  console.log(`Kafka is on 127.0.0.1:${KAFKA_PORT} and Redis on 127.0.0.1:${REDIS_PORT}.`);
  process.exit(0);
}

async function stop(): Promise<void> {
  const keeper = await reachKeeper();
  if (keeper) {
    keeper.write('stop');
    await once(keeper.resume(), 'close');
  }
  console.log(keeper ? 'Kafka and Redis have stopped.' : 'The services were not running.');
}

async function share([command, ...args]: string[]): Promise<void> {
  const kafka = await startKafka();
  const env = { ...process.env, [SHARED_BROKERS_VARIABLE]: kafka.brokers.join() };
  const [status] = await once(spawn(command, args, { env, stdio: 'inherit' }), 'exit');
  await kafka.stop();
  process.exitCode = status ?? 1;
}

const [action, ...rest] = process.argv.slice(2);
const actions: Record<string, (args: string[]) => Promise<void>> = { start, stop, keep, share };
await actions[action](rest).catch((error: Error) => {
  console.error(error.message);
  process.exit(1);
});
