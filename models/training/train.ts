import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { type Bundle, readBundle, unpackParameters, writeBundle } from '../runtime/bundle.js';
import type { EpochRecord, Manifest } from '../runtime/manifest.js';
import { configureTensorFlow, loadTensorFlow } from '../runtime/tensorflow/load.js';
import { isKnownBenign, Reputation } from '../url/reputation.js';
import { calibrate, scoreWith } from './calibrate.js';
import { Checkpoint } from './checkpoint.js';
import { type Corpus, type CorpusOptions, readCorpus, writeHeldOut } from './corpus/corpus.js';
import type { Sample } from './corpus/samples.js';
import { weightLikeTraffic } from './corpus/split.js';
import { Tally } from './corpus/tally.js';
import { totalWeight } from './evaluation/false-positives.js';
import { isBenign, type ScoredUrl } from './evaluation/scored-url.js';
import { toBundle } from './export/to-bundle.js';
import { fit, type Progress } from './fit.js';
import { Learner } from './learner.js';
import { RECIPE } from './recipe.js';
import { fromBundle, fromScratch } from './starting-point.js';

export interface TrainOptions extends CorpusOptions {
  out: string;
  /** A bundle to fine-tune. */
  from?: string;
  epochs: number;
  seed: number;
}

/** Trains, calibrates and writes a bundle. Checkpoints and held-out rows go to `training` inside its folder. */
export async function train(options: TrainOptions, progress: Progress): Promise<Manifest> {
  const { out, epochs, seed } = options;
  configureTensorFlow();
  const tf = loadTensorFlow();
  const base = options.from === undefined ? undefined : await readBundle(options.from);
  const corpus = await readCorpus(options, progress.note);
  checkClasses(corpus);

  const tally = new Tally(
    corpus.training,
    corpus.ranks,
    base && new Reputation(unpackParameters(base.weights).reputation),
  );
  const reputation = tally.toReputation();
  const [validation, test] = [corpus.validation, corpus.test].map((samples) =>
    weightLikeTraffic(samples, ({ site }) => isKnownBenign(reputation.get(site))).filter(
      ({ weight }) => weight > 0,
    ),
  );
  const workDir = join(out, 'training');
  await writeHeldOut(workDir, 'validation', validation);
  await writeHeldOut(workDir, 'test', test);
  progress.note(
    `${corpus.training.length} distinct URLs to train on, ${validation.length} to validate on, ${test.length} to test on.`,
  );

  const model = base ? fromBundle(base) : fromScratch(corpus.training, seed);
  const sources = [...(base?.manifest.training.sources ?? []), ...corpus.sources];
  const snapshot = (history: EpochRecord[]): Bundle =>
    toBundle(model, reputation, { seed, sources, history });
  const runName = nameRun(corpus, [epochs, seed, RECIPE, model.design, base?.manifest.files]);
  const checkpoint = new Checkpoint(join(workDir, `checkpoint-${runName}.safetensors`), model.state);
  const history = await fit(
    new Learner(tf, model.design, model.state),
    { samples: corpus.training, topHosts: [...corpus.ranks.keys()], tally },
    {
      epochs,
      seed,
      checkpoint,
      progress,
      validate: async () => summarise(await scoreWith(snapshot([]), validation)),
    },
  );

  const bundle = await calibrate(snapshot(history), validation, base?.manifest);
  await writeBundle(out, bundle);
  await checkpoint.remove();
  return bundle.manifest;
}

function checkClasses({ training, validation }: Corpus): void {
  for (const [kind, benign] of [
    ['benign', true],
    ['bad', false],
  ] as const) {
    const has = (samples: Sample[]): boolean =>
      samples.some((sample) => isBenign(sample) === benign && sample.weight > 0);
    if (!has(training) || !has(validation)) {
      throw new Error(
        `too few ${kind} URLs: training needs benign and bad ones, from a few hundred sites each`,
      );
    }
  }
}

/** A checkpoint must not be resumed with other data or settings. */
function nameRun({ training, ranks }: Corpus, settings: unknown[]): string {
  const hash = createHash('sha256').update(JSON.stringify([settings, [...ranks]]));
  for (const { view, label, source, weight } of training)
    hash.update(`${view} ${label} ${source} ${weight}\n`);
  return hash.digest('hex').slice(0, 12);
}

function summarise(rows: readonly ScoredUrl[]): Pick<EpochRecord, 'validationLoss' | 'validationAccuracy'> {
  const mean = (value: (chanceOfTruth: number) => number): number =>
    rows.reduce((sum, row) => sum + row.weight * value(isBenign(row) ? 1 - row.score : row.score), 0) /
    totalWeight(rows);
  return {
    validationLoss: mean((chance) => -Math.log(Math.max(chance, 1e-7))),
    validationAccuracy: mean((chance) => Number(chance > 0.5)),
  };
}
