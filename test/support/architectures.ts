import assert from 'node:assert/strict';
import { join } from 'node:path';
import { openModel } from '../../models/runtime/open-model.js';
import type { ArchitectureName } from '../../models/training/architectures/names.js';
import { train } from '../../models/training/train.js';
import { temporaryFolder } from './cli.js';
import { madeUpUrls, writeLabelled } from './made-up-urls.js';
import { assertClose, judge } from './scoring.js';

export const QUIET = { note() {}, advance() {} };

/** Trains on made-up URLs, half of them benign, then has both runtimes score others. */
export async function assertLearnsAndServes(
  arch: ArchitectureName,
  { rows = 600, epochs = 2, accuracy = 0.8 } = {},
) {
  const out = temporaryFolder();
  const data = [writeLabelled(join(out, 'own.csv'), madeUpUrls(rows))];
  assert.equal((await train({ data, out, arch, epochs, seed: 1 }, QUIET)).architecture, arch);

  const fresh = madeUpUrls(60, 2);
  const judged = [];
  for (const engine of ['cpu', 'tensorflow'] as const) {
    const model = await openModel({ dir: out, engine });
    judged.push(
      await judge(
        model,
        fresh.map(({ url }) => url),
      ).finally(() => model.close()),
    );
  }
  const right = judged[0].filter(({ score }, row) => score > 0.5 === (fresh[row].label !== 'benign'));
  assert.ok(right.length >= accuracy * fresh.length, `${right.length} of ${fresh.length} are right`);
  const [cpu, tensorflow] = judged.map((results) => results.flatMap(({ chances }) => chances));
  assertClose(tensorflow, cpu, 1e-3);
}
