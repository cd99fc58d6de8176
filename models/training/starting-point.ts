import { type Bundle, unpackParameters } from '../runtime/bundle.js';
import { ROW_WIDTH } from '../runtime/hashed-branch.js';
import type { Weights } from '../runtime/layers.js';
import { LABELS } from './corpus/labelled-url.js';
import type { Sample } from './corpus/samples.js';
import type { Design, LearnerState } from './learner.js';
import { NetworkBuilder } from './network/builder.js';
import { hybrid } from './network/hybrid.js';
import { Random } from './random.js';
import { RECIPE } from './recipe.js';

export interface StartingPoint {
  design: Design;
  state: LearnerState;
}

/** A small file may move the shared layers only a little, or they would forget everything else. */
const FINE_TUNING_PACE = 0.05;

/** The classes are those that the samples name; `malicious` is one only where they name no other. */
export function fromScratch(samples: readonly Sample[], seed: number): StartingPoint {
  const present = new Set(samples.map(({ label }) => label));
  const named = LABELS.filter((label) => label !== 'malicious' && present.has(label));
  const classes = named.length > 1 ? named : ['benign', 'malicious'];
  const builder = new NetworkBuilder(new Random(seed));
  const { output, trained } = hybrid(builder, classes.length);
  const network = { layers: builder.layers, output: output.name, heads: trained.map(({ name }) => name) };
  return {
    design: { network, classes, learningRate: RECIPE.learningRate },
    state: {
      weights: builder.weights,
      moments: zeroMoments(builder.weights),
      table: new Float32Array(RECIPE.tableRows * ROW_WIDTH),
      squares: new Float32Array(RECIPE.tableRows),
    },
  };
}

export function fromBundle({ manifest, weights }: Bundle): StartingPoint {
  // Copied, because training writes in place.
  const { network, table, firmness } = unpackParameters(Uint8Array.from(weights));
  return {
    design: {
      network: manifest.network,
      classes: manifest.classes,
      learningRate: RECIPE.learningRate * FINE_TUNING_PACE,
    },
    state: {
      weights: network,
      moments: zeroMoments(network),
      table: Float32Array.from(table, (value) => value * manifest.tableUnit),
      squares: Float32Array.from(firmness, (power) => 2 ** power),
    },
  };
}

function zeroMoments(weights: Weights): Weights {
  return Object.fromEntries(
    Object.entries(weights).map(([name, { data }]) => [
      name,
      { shape: [data.length, 2], data: new Float32Array(2 * data.length) },
    ]),
  );
}
