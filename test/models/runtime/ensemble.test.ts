import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { SHIPPED_BUNDLE } from '../../../models/runtime/bundle.js';
import { logOdds } from '../../../models/runtime/softmax.js';
import { train } from '../../../models/training/train.js';
import type { LabelledEvent } from '../../../schemas/events.js';
import { QUIET } from '../../support/architectures.js';
import { parseJsonLines, runCli, temporaryFolder } from '../../support/cli.js';
import { madeUpUrls, writeLabelled } from '../../support/made-up-urls.js';
import { assertClose } from '../../support/scoring.js';

const binary = temporaryFolder();
const rows = madeUpUrls(600).map(({ url, label }) => ({
  url,
  label: label === 'benign' ? label : 'malicious',
}));
await train(
  { data: [writeLabelled(join(binary, 'own.csv'), rows)], out: binary, arch: 'logistic', epochs: 1, seed: 1 },
  QUIET,
);

async function scan(...models: string[]) {
  const input = ['http://10.0.0.1/a', ...madeUpUrls(40, 2).map(({ url }) => url)].join('\n');
  const { code, stdout, stderr } = await runCli(['scan', ...models.flatMap((dir) => ['--model', dir])], {
    input,
  });
  assert.equal(code, 0, stderr);
  return parseJsonLines<LabelledEvent>(stdout).map(({ urls: [url], model }) => ({ ...url, model }));
}

const [own, shipped, both] = [
  await scan(binary),
  await scan(SHIPPED_BUNDLE),
  await scan(binary, SHIPPED_BUNDLE),
];

test('a binary bundle names its own classes, and gives reasons too', () => {
  assert.deepEqual(Object.keys(own[1].scores), ['benign', 'malicious']);
  assert.ok(
    own.some(
      ({ verdict, label, reasons }) => verdict === 'malicious' && label === 'malicious' && reasons.length > 0,
    ),
  );
  assert.equal(own[0].score, 0);
});

test('several models score at the mean of their log-odds, with the classes of the richest', () => {
  assert.equal(both[0].model, `${own[0].model}+${shipped[0].model}`);
  const odds = (score: number) => Math.max(-16, Math.min(16, logOdds(score)));
  const means = own.map(
    ({ score }, row) => 1 / (1 + Math.exp(-(odds(score) + odds(shipped[row].score)) / 2)),
  );
  assertClose(
    both.map(({ score }) => score),
    means,
    1e-4,
  );
  for (const { scores } of both) assertClose([Object.values(scores).reduce((a, b) => a + b)], [1], 1e-5);
  assert.ok(both.some(({ label }) => label === 'malware'));
});

test('an ensemble agrees with members that agree', () => {
  const agreed = [...own.keys()].filter((row) => own[row].verdict === shipped[row].verdict);
  assert.ok(agreed.length > 20);
  for (const row of agreed) assert.equal(both[row].verdict, own[row].verdict);
  assert.ok(both.every(({ verdict, reasons }) => verdict === 'benign' || reasons.length > 0));
});
