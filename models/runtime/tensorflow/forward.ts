import type { Tensor, Tensor3D } from '@tensorflow/tfjs-node-gpu';
import { type Batch, evaluator, type Layer } from '../layers.js';
import type { TensorFlow } from './load.js';
import { lstm } from './lstm.js';

export type Tensors = Record<string, Tensor>;

export function toTensors(tf: TensorFlow, arrays: Batch): Tensors {
  return Object.fromEntries(
    Object.entries(arrays).map(([name, { data, shape }]) => [name, tf.tensor(data, shape)]),
  );
}

/** Runs layers on `tensors`, which holds both inputs and weights. Gives any layer's value by name. */
export function forward(
  tf: TensorFlow,
  layers: readonly Layer[],
  tensors: Tensors,
): (name: string) => Tensor {
  return evaluator(
    layers,
    (name) => tensors[name],
    (layer, inputs) => apply(tf, layer, inputs, (part) => tensors[`${layer.name}.${part}`]),
  );
}

function apply(tf: TensorFlow, layer: Layer, inputs: Tensor[], weight: (part: string) => Tensor): Tensor {
  const [x] = inputs;
  const [rows, steps, width] = x.shape;
  switch (layer.op) {
    case 'embed':
      return tf.gather(weight('table'), x.flatten()).reshape([rows, steps, -1]);
    case 'conv':
      return tf.conv1d(x as Tensor3D, weight('kernel') as Tensor3D, 1, 'same');
    case 'maxPool':
      return x.reshape([rows, steps / layer.size, layer.size, width]).max(2);
    case 'globalMax':
      return x.max(1);
    case 'biLstm': {
      const sequence = x.transpose([1, 0, 2]);
      const ahead = lstm(tf, sequence, weight('forwardKernel'), weight('forwardBias'));
      const back = lstm(tf, sequence.reverse(0), weight('backwardKernel'), weight('backwardBias'));
      return tf.concat([ahead, back.reverse(0)], 2).transpose([1, 0, 2]);
    }
    case 'attention': {
      // Not a matrix product: oneDNN's kernel for its long gradient corrupts memory if a signal arrives.
      const shares = x.mul(weight('query').flatten()).sum(2).softmax();
      return x.mul(shares.expandDims(2)).sum(1);
    }
    case 'dense':
      return x.matMul(weight('kernel')).add(weight('bias'));
    case 'relu':
      return x.relu();
    case 'slice':
      return x.slice([0, layer.start], [rows, layer.end - layer.start]);
    case 'concat':
      return tf.concat(inputs, 1);
    case 'add':
      return inputs.reduce((sum, term) => sum.add(term));
  }
}
