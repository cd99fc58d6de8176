import { freePort, LocalProcess, scratchFolder } from './local-process.js';
import { findProgram } from './programs.js';

export interface RedisServer {
  readonly url: string;
  readonly port: number;
  readonly process: LocalProcess;
  stop(): Promise<void>;
}

/** Starts Redis as a local process that saves nothing. `args` go last, so they override the rest. */
export async function startRedisServer(
  options: { port?: number; args?: string[] } = {},
): Promise<RedisServer> {
  const port = options.port ?? (await freePort());
  const server = new LocalProcess(await findProgram('redis-server'), [
    ...['--port', `${port}`, '--bind', '127.0.0.1', '--dir', scratchFolder('redis'), '--save', ''],
    ...(options.args ?? []),
  ]);
  await server.ready(() => /ready to accept connections/i.test(server.output));
  return {
    url: `redis://127.0.0.1:${port}`,
    port,
    process: server,
    async stop(): Promise<void> {
      await server.stop();
    },
  };
}
