import { setTimeout as sleep } from 'node:timers/promises';
import { cpuSeconds, residentMegabytes } from '../usage.js';
import { type Contender, start } from './contenders.js';
import type { Testbed } from './testbed.js';

const WARM_UP_SECONDS = 5;
const TIMED_SECONDS = 4;
const POLL_MS = 20;
const PATIENCE_SECONDS = 120;

export interface Drain {
  perSecond: number;
  perCpuSecond: number;
  /** The share of events that added no key to Redis. */
  hitShare: number;
  megabytes: number;
  /** For each event. */
  redisCpuSeconds: number;
  redisBytesPerKey: number;
  /** The topic that was written, for the caller to delete. */
  output: string;
}

interface Sample {
  seconds: number;
  written: number;
  cpu: number;
  redis: { cpu: number; keys: number; bytes: number };
}

async function redisUsage({ redis }: Testbed): Promise<Sample['redis']> {
  const info = await redis.info();
  const field = (name: string): number => Number(new RegExp(`${name}([\\d.]+)`).exec(info)?.[1] ?? 0);
  const cpu = field('used_cpu_sys:') + field('used_cpu_user:');
  return { cpu, keys: field('db0:keys='), bytes: field('used_memory:') - field('used_memory_startup:') };
}

/** Times a new worker on a backlog, after it has warmed up and before the backlog ends. */
export async function drain(testbed: Testbed, contender: Contender, input: string): Promise<Drain> {
  const backlog = await testbed.count(input);
  const worker = await start(testbed, contender, input);
  // Output comes in bursts, so a sample is taken just after one.
  const sampleAfter = async (seconds: number, backlogShare: number): Promise<Sample> => {
    const now = (): number => performance.now() / 1000;
    const due = now() + seconds;
    for (let before = await worker.written(); now() < due + PATIENCE_SECONDS; await sleep(POLL_MS)) {
      const written = await worker.written();
      if (written > before && (now() >= due || written > backlogShare * backlog)) {
        return { seconds: now(), written, cpu: cpuSeconds(worker.pid), redis: await redisUsage(testbed) };
      }
      before = written;
    }
    throw new Error(`${contender.name} stopped writing, or finished its backlog before it was timed`);
  };
  await sampleAfter(0, 0);
  const first = await sampleAfter(WARM_UP_SECONDS, 0.5);
  const last = await sampleAfter(TIMED_SECONDS, 0.9);
  const megabytes = residentMegabytes(worker.pid);
  await worker.stop();
  const events = last.written - first.written;
  return {
    perSecond: events / (last.seconds - first.seconds),
    perCpuSecond: events / (last.cpu - first.cpu),
    hitShare: Math.max(0, 1 - (last.redis.keys - first.redis.keys) / events),
    megabytes,
    redisCpuSeconds: (last.redis.cpu - first.redis.cpu) / events,
    redisBytesPerKey: last.redis.bytes / last.redis.keys,
    output: worker.output,
  };
}
