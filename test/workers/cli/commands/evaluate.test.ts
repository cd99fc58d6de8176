import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileHashes, readBundle, writeBundle } from '../../../../models/runtime/bundle.js';
import type { Report } from '../../../../models/training/evaluation/report/report.js';
import { Random } from '../../../../models/training/random.js';
import { runCli, temporaryFolder } from '../../../support/cli.js';

const folder = temporaryFolder();

function save(name: string, lines: string[]) {
  writeFileSync(join(folder, name), lines.join('\n'));
  return join(folder, name);
}

async function evaluate(...args: string[]) {
  const out = temporaryFolder();
  const result = await runCli(['evaluate', '--engine', 'cpu', '--threads', '1', '--out', out, ...args]);
  const report = (): Report => JSON.parse(readFileSync(join(out, 'report.json'), 'utf8'));
  return { ...result, out, report };
}

const random = new Random(1);
const word = () => random.below(36 ** 6).toString(36);
const traffic = save(
  'traffic.txt',
  Array.from({ length: 1000 }, () => `https://${word()}.com/${word()}`),
);

test('scores the chosen rows, says what it dropped and writes both reports', async () => {
  const data = save('mixed.csv', [
    'url,label,first_seen,source',
    'https://en.wikipedia.org/wiki/Sieve,benign,,\u001b[31mweb',
    'en.wikipedia.org:443,benign,2001-01-15,',
    'https://www.Trained.example/page/,benign,,',
    'javascript:void(0),benign,,',
    'http://203.0.113.9:4455/bin.sh,malware,2026-02-01,',
    'http://old.example/login,phishing,2026-01-31,',
    'http://late.example/login,phishing,2026-03-01,',
    'http://undated.example/login,phishing,,',
  ]);
  const top = save('top.csv', ['rank,host', '1,a.example']);
  const training = save('training.csv', ['url,label', 'trained.example/page,benign']);
  const run = await evaluate(
    '--data',
    data,
    top,
    '--exclude',
    training,
    top,
    '--since',
    '2026-02-01',
    '--until',
    '2026-02-28',
  );
  assert.equal(run.code, 0, run.stderr);
  const { rows, slices } = run.report();
  assert.deepEqual(rows, { scored: 3, outsideDates: 3, inTrainingFiles: 1, unusable: 1 });
  const sizes = (name: keyof typeof slices) =>
    slices[name].groups.map((group) => `${group.label} ${group.rows}`);
  assert.deepEqual(sizes('hostOnlyRows'), ['benign 1']);
  assert.deepEqual(sizes('unseenDomains'), ['bad 1', 'malware 1']);
  assert.deepEqual(sizes('distinctHosts'), ['bad 1', 'benign 1', 'malware 1']);
  assert.equal(slices.all.curves?.rocAuc, 1);
  assert.match(run.stdout, /3 rows scored. Dropped: 1 in the excluded files; 3 bad/);
  assert.match(run.stdout, /Too few benign rows for 1%/);
  assert.ok(!run.stdout.includes('\u001b'));
  assert.ok(existsSync(join(run.out, 'report.html')));
});

test('a refitted bundle flags its budget of the sample', async () => {
  const dir = join(folder, 'refitted');
  const sample = ['--data', traffic, '--assume-label', 'benign'];
  const refit = await evaluate(
    ...sample,
    '--refit',
    dir,
    '--suspicious-rate',
    '0.1',
    '--malicious-rate',
    '0.02',
  );
  assert.equal(refit.code, 0, refit.stderr);
  assert.match(refit.stdout, /Thresholds for hosts kept/);
  const [shipped, refitted] = await Promise.all([readBundle(), readBundle(dir)]);
  assert.deepEqual(refitted.manifest.thresholds.host, shipped.manifest.thresholds.host);
  assert.deepEqual(refitted.manifest.budgets.url, { suspicious: 0.1, malicious: 0.02 });

  const [benign] = (await evaluate(...sample, '--model', dir)).report().slices.all.groups;
  assert.deepEqual([benign.suspiciousOrWorse, benign.malicious], [0.1, 0.02]);
});

test('a refit refuses too small a sample, and a folder that holds another model', async () => {
  const dir = join(folder, 'other');
  const args = ['--data', traffic, '--assume-label', 'benign', '--refit', dir];
  assert.match((await evaluate(...args)).stderr, /too few benign rows to refit/);
  assert.ok(!existsSync(dir));

  const bytes = { weights: Buffer.from('other'), graph: Buffer.from('other') };
  await writeBundle(dir, {
    ...bytes,
    manifest: { ...(await readBundle()).manifest, files: fileHashes(bytes) },
  });
  const refused = await evaluate(...args, '--suspicious-rate', '0.1', '--malicious-rate', '0.02');
  assert.equal(refused.code, 1);
  assert.match(refused.stderr, /holds another model/);
  assert.deepEqual((await readBundle(dir)).weights, bytes.weights);
});

test('mistakes in the call are named', async () => {
  const cases: [string[], number, RegExp][] = [
    [['--since', '1/2/2026'], 2, /since.*must be a date/],
    [['--malicious-rate', '0.001'], 2, /only with --refit/],
    [['--assume-label', 'phishing', '--since', '2026-01-01'], 1, /no rows are left.*1000 outside the dates/],
  ];
  for (const [args, code, message] of cases) {
    const run = await evaluate('--data', traffic, ...args);
    assert.equal(run.code, code);
    assert.match(run.stderr, message);
  }
});
