import { anatomyOf } from '../url/anatomy.js';
import { isKnownBenign, Reputation } from '../url/reputation.js';
import { viewOf } from '../url/view.js';
import { type Bundle, readBundle, sha256, unpackParameters } from './bundle.js';
import { configureOnnxRuntime } from './engines/onnx.js';
import type { Model, ModelOptions } from './model.js';
import { reasonsFor } from './reasons.js';
import { SPAN_WIDTH } from './scorer.js';
import { configureTensorFlow } from './tensorflow/load.js';
import { ThreadPool } from './threads/pool.js';

export async function openModel(options: ModelOptions): Promise<Model> {
  return startModel(await readBundle(options.dir), options);
}

/** Resolves once the model has scored a URL on its engine. */
export async function startModel(bundle: Bundle, options: Omit<ModelOptions, 'dir'>): Promise<Model> {
  const { engine, threads = 1, earlyExit = true, onRestart } = options;
  configureOnnxRuntime();
  if (engine === 'tensorflow') configureTensorFlow();
  const { version, classes, thresholds, files, calibration, tableUnit, exitBelow, network } = bundle.manifest;
  const reputation = new Reputation(unpackParameters(bundle.weights).reputation);
  const pool = await ThreadPool.start({ bundle, engine, earlyExit }, { threads, onRestart });
  return {
    version,
    digest: sha256(JSON.stringify([files, classes, network, calibration, tableUnit, earlyExit && exitBelow])),
    classes,
    engine: pool.setup.engine,
    threads,
    rowWidth: classes.length + SPAN_WIDTH,
    view: viewOf,
    score: (views) => pool.score(views),
    verdict(score, hostOnly) {
      const bands = hostOnly ? thresholds.host : thresholds.url;
      return score > bands.malicious ? 'malicious' : score > bands.suspicious ? 'suspicious' : 'benign';
    },
    knows: (target) => isKnownBenign(reputation.standings(anatomyOf(viewOf(target))).site),
    explain: (target, row) => reasonsFor(target, row.subarray(classes.length), reputation),
    close: () => pool.close(),
  };
}
