/** `make compare`: trains every architecture and rewrites the figures in docs/comparison.md. */
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as Plot from '@observablehq/plot';
import { render } from '../../models/training/evaluation/report/charts.js';
import { inPackage } from '../programs.js';
import { conditions, figure, percent, publish, table } from '../report.js';
import { ABLATIONS, type Entry, MODELS } from './entries.js';
import { LATER_RATES, measure, type Result, readRows } from './measure.js';

const FOLDER = process.argv[2];
/** Lets a stopped run go on. */
const PARTIAL = inPackage('dist/compare-results.json');

if (!existsSync(join(FOLDER, 'openphish.tsv.gz'))) {
  console.error(`${FOLDER} has no openphish.tsv.gz. Name the folder above it: make compare DATA=DIR`);
  process.exit(1);
}
const rows = await readRows(
  FOLDER,
  (await readdir(FOLDER)).map((name) => join(FOLDER, name)),
);
const results: Record<string, Result> = existsSync(PARTIAL)
  ? JSON.parse(await readFile(PARTIAL, 'utf8'))
  : {};
for (const entry of [...MODELS, ...ABLATIONS]) {
  if (entry.name in results) continue;
  console.error(`Training ${entry.name}`);
  results[entry.name] = await measure(entry, rows);
  await mkdir(dirname(PARTIAL), { recursive: true });
  await writeFile(PARTIAL, JSON.stringify(results));
}

function tableOf(entries: Entry[]): string {
  const points = (share: number): string => (100 * share).toFixed(1);
  const heading = [
    'Model',
    'Rows × epochs',
    'MB',
    'Training, CPU-s',
    'URLs a CPU-s',
    'Binary accuracy',
    'Four-class accuracy',
    'Macro-F1',
  ];
  const hasPublished = entries.some(({ published }) => published);
  return table(
    [
      ...heading,
      ...LATER_RATES.map((rate) => `Later phishing at ${percent(rate)}`),
      ...(hasPublished ? ['Published accuracy'] : []),
    ],
    entries.map(({ name, published = '' }) => {
      const result = results[name];
      return [
        name,
        `${result.rows.toLocaleString('en')} × ${result.epochs}`,
        ...[result.megabytes, result.trainingSeconds, result.urlsPerSecond].map(figure),
        ...[result.binaryAccuracy, result.classAccuracy, result.macroF1, ...result.laterRecall].map(points),
        ...(hasPublished ? [published] : []),
      ];
    }),
  );
}

function chart(): string {
  const series = [
    { name: 'Random split: binary accuracy', of: (result: Result) => result.binaryAccuracy },
    {
      name: `Later phishing caught at ${percent(LATER_RATES[1])} false alarms`,
      of: (result: Result) => result.laterRecall[1],
    },
  ];
  const bars = series.flatMap(({ name: fx, of }) =>
    MODELS.map(({ name }) => ({ fx, y: name, x: 100 * of(results[name]) })),
  );
  const place = { fx: 'fx', x: 'x', y: 'y' };
  type Bar = (typeof bars)[number];
  return render('Each model on a random split and on later data', {
    width: 820,
    height: 460,
    marginLeft: 110,
    fx: { domain: series.map(({ name }) => name), label: null },
    x: { domain: [0, 112], label: 'Percent', ticks: 5, grid: true },
    y: { domain: MODELS.map(({ name }) => name), label: null, tickSize: 0 },
    marks: [
      Plot.barX(bars, { ...place, fill: ({ y }: Bar) => (/^hybrid(,|$)/.test(y) ? '#0072b2' : '#94a3b8') }),
      Plot.text(bars, { ...place, text: ({ x }: Bar) => x.toFixed(1), textAnchor: 'start', dx: 4 }),
    ],
  });
}

const minutes = Object.values(results).reduce((sum, result) => sum + result.trainingSeconds / 60, 0);
await publish(
  {
    sections: {
      models: `${tableOf(MODELS)}\n\n${conditions('one run each', `${Math.round(minutes)} CPU-minutes of training in all`)}`,
      ablation: tableOf(ABLATIONS),
    },
    charts: { 'comparison.svg': chart() },
  },
  'docs/comparison.md',
);
await rm(PARTIAL);
