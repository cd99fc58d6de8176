/** The model alone: from a URL's text to its scores, with no cache. */
import type { ModelOptions } from '../models/runtime/model.js';
import { openModel } from '../models/runtime/open-model.js';
import { resolveTarget, type Target } from '../models/url/target.js';
import { type Findings, figure, median, repeat, spread, table } from './report.js';
import { cpuSeconds } from './usage.js';
import { type UrlPool, urlStream } from './workload.js';

const URLS_PER_CALL = 2048;
const URLS_PER_RUN = 20 * URLS_PER_CALL;

export interface ModelRates {
  perCpuSecond: number[];
  perSecond: number[];
}

export async function modelRates(
  pool: UrlPool,
  options: ModelOptions,
  urlsPerCall = URLS_PER_CALL,
  urlsPerRun = URLS_PER_RUN,
): Promise<ModelRates> {
  const model = await openModel(options);
  const urls = Array.from({ length: urlsPerRun }, urlStream(pool, 'uncached'));
  const timeOnce = async (): Promise<{ cpu: number; seconds: number }> => {
    const [cpuBefore, start] = [cpuSeconds(), performance.now()];
    const calls: Promise<unknown>[] = [];
    for (let at = 0; at < urls.length; at += urlsPerCall) {
      const targets = urls.slice(at, at + urlsPerCall).map((url) => resolveTarget(url) as Target);
      calls.push(model.score(targets.map(model.view)));
    }
    await Promise.all(calls);
    return { cpu: cpuSeconds() - cpuBefore, seconds: (performance.now() - start) / 1000 };
  };
  await timeOnce();
  const runs = await repeat(timeOnce);
  await model.close();
  return {
    perCpuSecond: runs.map(({ cpu }) => urlsPerRun / cpu),
    perSecond: runs.map(({ seconds }) => urlsPerRun / seconds),
  };
}

export async function measureEngine(pool: UrlPool): Promise<Findings> {
  const early = (await modelRates(pool, { engine: 'cpu' })).perCpuSecond;
  const full = (await modelRates(pool, { engine: 'cpu', earlyExit: false })).perCpuSecond;
  const rows = [
    ['With the early exit', spread(early)],
    ['Without it', spread(full)],
  ];
  return {
    sections: { engine: table(['`--engine cpu`', 'URLs a CPU-second'], rows) },
    targets: [
      {
        name: '`--engine cpu`, URLs a CPU-second',
        wanted: '20,000',
        measured: `${figure(median(early))}; ${figure(median(full))} without the early exit`,
        holds: median(early) >= 20_000,
      },
    ],
  };
}
