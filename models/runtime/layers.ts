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
  | { op: 'attention' }
  | { op: 'dense' }
  | { op: 'relu' }
  | { op: 'slice'; start: number; end: number }
  | { op: 'concat' }
  | { op: 'add' };

export type Layer = Operation & { name: string; inputs: string[] };

export interface Network {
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
