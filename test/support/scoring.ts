import assert from 'node:assert/strict';
import type { Model } from '../../models/runtime/model.js';
import { resolveTarget } from '../../models/url/target.js';

export function targetOf(url: string) {
  const target = resolveTarget(url);
  assert.ok(target, `${url} is not a URL`);
  return target;
}

/** What a model says of each URL. */
export async function judge(model: Model, urls: readonly string[]) {
  const targets = urls.map(targetOf);
  const rows = await model.score(targets.map((target) => model.view(target)));
  return targets.map((target, index) => {
    const row = rows.subarray(index * model.rowWidth, (index + 1) * model.rowWidth);
    const chances = [...row.subarray(0, model.classes.length)];
    const score = 1 - row[0];
    const label = model.classes[chances.indexOf(Math.max(...chances))];
    return {
      url: urls[index],
      target,
      row,
      chances,
      score,
      label,
      verdict: model.verdict(score, target.hostOnly),
    };
  });
}

export function assertClose(actual: number[], expected: number[], tolerance: number) {
  assert.equal(actual.length, expected.length);
  const gap = Math.max(...actual.map((value, index) => Math.abs(value - expected[index])));
  assert.ok(gap <= tolerance, `scores differ by ${gap}`);
}
