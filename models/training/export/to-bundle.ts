import { type Bundle, fileHashes, packParameters, sha256 } from '../../runtime/bundle.js';
import { ENCODER_VERSION, FORMAT_VERSION, type Manifest } from '../../runtime/manifest.js';
import type { Reputation } from '../../url/reputation.js';
import { BUDGETS } from '../recipe.js';
import type { StartingPoint } from '../starting-point.js';
import { toOnnx } from './onnx.js';

/** Steps of a twentieth lose no accuracy, and reach past all but a few of the table's values. */
const TABLE_UNIT = 0.05;
const UNCHANGED = { slope: 1, offset: 0 };
const EVEN = { suspicious: 0.5, malicious: 0.5 };

/** A bundle of the weights as they are, before calibration. */
export function toBundle(
  { design, state }: StartingPoint,
  reputation: Reputation,
  training: Manifest['training'],
): Bundle {
  const { network, classes } = design;
  const weights = packParameters({
    network: state.weights,
    table: toBytes(state.table, (value) => value / TABLE_UNIT),
    firmness: toBytes(state.squares, Math.log2),
    reputation: reputation.slots,
  });
  const graph = toOnnx(network, state.weights, classes.length);
  const files = fileHashes({ weights, graph });
  const architecture = 'hybrid';
  const manifest: Manifest = {
    formatVersion: FORMAT_VERSION,
    encoderVersion: ENCODER_VERSION,
    version: `${architecture}-${sha256(JSON.stringify(files)).slice(0, 10)}`,
    architecture,
    classes,
    thresholds: { url: EVEN, host: EVEN },
    budgets: BUDGETS,
    calibration: { url: UNCHANGED, host: UNCHANGED, gate: UNCHANGED },
    exitBelow: 0,
    tableUnit: TABLE_UNIT,
    files,
    training,
    network,
  };
  return { manifest, weights, graph };
}

function toBytes(values: Float32Array, scale: (value: number) => number): Int8Array {
  const bytes = new Int8Array(values.length);
  for (let index = 0; index < values.length; index++)
    bytes[index] = Math.max(-127, Math.min(127, Math.round(scale(values[index]))));
  return bytes;
}
