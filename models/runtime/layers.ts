/**
 * A network as data. A bundle stores this list, TensorFlow runs it directly, and the ONNX export compiles
 * it, so each architecture is written once. A layer's weights are named `<layer>.<part>`.
 */
export type Operation =
  | { op: 'embed' }
  /** Keeps the sequence's length. */
  | { op: 'conv' }
  | { op: 'maxPool'; size: number }
  | { op: 'globalMax' }
  /** Gates are ordered input, forget, cell, output. */
  | { op: 'biLstm' }
  | { op: 'lstm' }
  | { op: 'rnn' }
  | { op: 'lastStep' }
  | { op: 'attention' }
  | { op: 'dense' }
  | { op: 'relu' }
  | { op: 'slice'; start: number; end: number }
  | { op: 'concat' }
  | { op: 'add' }
  | { op: 'flatten' }
  | { op: 'batchNorm' }
  /** Acts in training only. */
  | { op: 'dropout'; rate: number }
  /** Both pad each side with `margin(size)` zeros. */
  | { op: 'conv2d'; stride: number }
  | { op: 'maxPool2d'; size: number; stride: number }
  /** The Gaussian kernel between the input and each of some centres. */
  | { op: 'rbf'; gamma: number }
  /**
   * The log of the class shares in the leaves that the input reaches. A node leads to `left`, or to the node
   * after it where its `feature` is above its `threshold`. A leaf leads to itself.
   */
  | { op: 'forest'; depth: number };

export const BATCH_NORM_EPSILON = 1e-5;

export function margin(size: number): number {
  return Math.floor((size - 1) / 2);
}

export type Layer = Operation & { name: string; inputs: string[] };

/** A network's input. `shape` is that of one URL, and a name in it stands for a size that varies. */
export interface Input {
  name: string;
  type: 'float32' | 'int32';
  shape: (number | string)[];
}

export interface Network {
  inputs: Input[];
  layers: Layer[];
  /** The layer that gives the logits. */
  output: string;
  /** The layers that training holds to the right logits, each on its own. */
  heads: string[];
}

export interface Tensor<Data = Float32Array> {
  shape: number[];
  data: Data;
}

export type Weights = Record<string, Tensor>;

/** A network's inputs by name, for URLs of one padded length. The first dimension counts the URLs. */
export type Batch = Record<string, Tensor<Float32Array | Int32Array>>;

/** Gives a function that computes any layer's value, and each value once. */
export function evaluator<Value>(
  layers: readonly Layer[],
  input: (name: string) => Value,
  apply: (layer: Layer, inputs: Value[]) => Value,
): (name: string) => Value {
  const values = new Map<string, Value>();
  return function valueAt(name: string): Value {
    const layer = layers.find((candidate) => candidate.name === name);
    const value = values.get(name) ?? (layer ? apply(layer, layer.inputs.map(valueAt)) : input(name));
    values.set(name, value);
    return value;
  };
}
