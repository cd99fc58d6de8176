import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { randomSplit } from '../../../../models/training/corpus/random-split.js';
import { distinctSamples } from '../../../../models/training/corpus/samples.js';
import { spreadOf } from '../../../../models/training/evaluation/cross-validation.js';
import { runCli, temporaryFolder } from '../../../support/cli.js';
import { madeUpUrls, writeLabelled } from '../../../support/made-up-urls.js';

const rows = madeUpUrls(600);

test('folds test each row once, keep the classes in proportion, and share no row with training', () => {
  const samples = distinctSamples(rows.map((row) => ({ ...row, firstSeen: '', source: 'own', weight: 1 })));
  const splits = [0, 1, 2, 3, 4].map((fold) => randomSplit(samples, { folds: 5, fold, seed: 3 }));
  assert.deepEqual(
    splits.flatMap((split) => split.test.map(({ url }) => url)).sort(),
    samples.map(({ url }) => url).sort(),
  );
  const malware = (part: typeof samples) => part.filter(({ label }) => label === 'malware').length;
  for (const split of splits) {
    const parts = Object.values(split).flat();
    assert.deepEqual([parts.length, new Set(parts).size], [samples.length, samples.length]);
    assert.ok(Math.abs(malware(split.test) - malware(samples) / 5) < 1);
  }
});

test('a spread has the sample deviation, and an interval around its mean', () => {
  const { mean, deviation, low, high } = spreadOf('accuracy', [2, 4, 4, 4, 5, 5, 7, 9], 2000);
  assert.deepEqual([mean, deviation], [5, Math.sqrt(32 / 7)]);
  assert.ok(low > 3.4 && low < 4 && high > 6.1 && high < 6.7, `${low} ${high}`);
});

test('evaluate --folds reports each figure over folds and seeds', async () => {
  const out = temporaryFolder();
  const args = [
    'evaluate',
    '--data',
    writeLabelled(join(out, 'own.csv'), rows),
    '--out',
    out,
    '--arch',
    'tfidf-svm',
  ];
  assert.match((await runCli(args)).stderr, /only with --folds/);
  const { code, stdout, stderr } = await runCli([...args, '--folds', '3', '--seeds', '2', '--epochs', '1']);
  assert.equal(code, 0, stderr);
  assert.match(stdout, /macro-F1 .*malware recall /s);
  const [accuracy] = JSON.parse(readFileSync(join(out, 'cross-validation.json'), 'utf8')).figures;
  assert.equal(accuracy.runs.length, 6);
  assert.ok(accuracy.mean > 0.9);
});
