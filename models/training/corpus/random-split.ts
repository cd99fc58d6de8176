import { Random } from '../random.js';
import { LABELS } from './labelled-url.js';
import type { Sample } from './samples.js';
import type { Part } from './split.js';

/** Of the rows outside the test fold, one in this many is for validation. */
const VALIDATION_ONE_IN = 10;

/**
 * One fold of a stratified k-fold split, as papers use. It flatters every model, since a site's URLs fall on
 * both sides. The test folds of one seed hold each row once.
 */
export function randomSplit(
  samples: readonly Sample[],
  { folds, fold, seed }: { folds: number; fold: number; seed: number },
): Record<Part, Sample[]> {
  const random = new Random(seed);
  const byLabel = LABELS.flatMap((label) =>
    random.shuffle(samples.filter((sample) => sample.label === label)),
  );
  const rest = byLabel.filter((_, row) => row % folds !== fold);
  return {
    training: rest.filter((_, row) => row % VALIDATION_ONE_IN !== 0),
    validation: rest.filter((_, row) => row % VALIDATION_ONE_IN === 0),
    test: byLabel.filter((_, row) => row % folds === fold),
  };
}
