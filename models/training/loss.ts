import { splitOdds } from '../runtime/softmax.js';
import type { Label } from './corpus/labelled-url.js';
import { RECIPE } from './recipe.js';

/**
 * Cross-entropy in two parts: benign or not, then which bad class. A `malicious` row has only the first.
 * Replaces the logits at `offset` with their gradient, and returns the first part's loss.
 */
export function crossEntropy(
  logits: Float32Array,
  offset: number,
  classes: readonly string[],
  label: Label,
): number {
  const chanceOfBad = 1 / (1 + Math.exp(-splitOdds(logits, offset, classes.length)));
  const isBad = label !== 'benign';
  const wanted = classes.indexOf(label);
  // Feeds hold some harmless URLs. Allowing for them stops those rows from pulling ever harder.
  const right = isBad ? chanceOfBad : 1 - chanceOfBad;
  const trust = isBad ? right / (right + RECIPE.noise + 1e-30) : 1;
  const weight = isBad ? (label === 'malware' ? RECIPE.malwareWeight : RECIPE.badWeight) * trust : 1;
  const error = weight * (chanceOfBad - Number(isBad));
  logits[offset] = -error;
  for (let index = 1; index < classes.length; index++) {
    const share = logits[offset + index];
    logits[offset + index] =
      error * share + (wanted > 0 ? 0.3 * weight * (share - Number(index === wanted)) : 0);
  }
  return -Math.log(Math.max(right, 1e-7));
}
