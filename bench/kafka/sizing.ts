import { figure, median, table } from '../report.js';
import type { Drain } from './drain.js';

const RATE = 1_000_000;
/** Latency is measured at half of peak load, and the other half clears a backlog. */
const LOAD = 0.5;

/** What a million events a second would take, by arithmetic on one worker's figures. */
export function sizingTable(streams: Record<string, Drain[]>): string {
  const workers = ({ perSecond }: Drain): number => Math.ceil(RATE / (LOAD * perSecond));
  const needs: Record<string, (run: Drain) => number> = {
    'Workers, each at half of its peak': workers,
    'Input partitions, two for each worker': (run) => 2 * workers(run),
    'Cores for the workers, half used': ({ perCpuSecond }) => Math.ceil(RATE / (LOAD * perCpuSecond)),
    'Memory for the workers, GB': (run) => (workers(run) * run.megabytes) / 1024,
    'Redis primaries, each half used': ({ redisCpuSeconds }) => Math.ceil((RATE * redisCpuSeconds) / LOAD),
    'Redis memory for each hour of scores, GB': ({ hitShare, redisBytesPerKey }) =>
      (RATE * (1 - hitShare) * 3600 * redisBytesPerKey) / 1e9,
  };
  return table(
    ['Calculated, not measured', ...Object.keys(streams)],
    Object.entries(needs).map(([name, need]) => [
      name,
      ...Object.values(streams).map((runs) => figure(median(runs.map(need)))),
    ]),
  );
}
