import type { Tensor, Tensor3D, Tensor4D } from '@tensorflow/tfjs-node-gpu';
import { BATCH_NORM_EPSILON, type Batch, evaluator, type Layer, margin } from '../layers.js';
import type { TensorFlow } from './load.js';
import { lstm } from './lstm.js';

export type Tensors = Record<string, Tensor>;

/** Computes a layer from its inputs and its weights by part. */
export type Apply = (tf: TensorFlow, layer: Layer, inputs: Tensor[], weight: Weight) => Tensor;
type Weight = (part: string) => Tensor;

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
  apply: Apply = applyLayer,
): (name: string) => Tensor {
  return evaluator(
    layers,
    (name) => tensors[name],
    (layer, inputs) => apply(tf, layer, inputs, (part) => tensors[`${layer.name}.${part}`]),
  );
}

export function applyLayer(tf: TensorFlow, layer: Layer, inputs: Tensor[], weight: Weight): Tensor {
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
    case 'lstm':
      return lstm(tf, x.transpose([1, 0, 2]), weight('forwardKernel'), weight('forwardBias')).transpose([
        1, 0, 2,
      ]);
    case 'rnn': {
      let state = tf.zeros([rows, weight('bias').size]);
      const states = tf.unstack(x, 1).map((step) => {
        state = tf.concat([step, state], 1).matMul(weight('kernel')).add(weight('bias')).tanh();
        return state;
      });
      return tf.stack(states, 1);
    }
    case 'lastStep':
      return x.slice([0, steps - 1, 0], [rows, 1, width]).reshape([rows, width]);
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
    case 'flatten':
      return x.reshape([rows, -1]);
    case 'batchNorm': {
      const gain = weight('variance').add(BATCH_NORM_EPSILON).rsqrt().mul(weight('scale'));
      return x.sub(weight('mean')).mul(gain).add(weight('offset'));
    }
    case 'dropout':
      return x;
    case 'conv2d': {
      const kernel = weight('kernel') as Tensor4D;
      return tf.conv2d(padded(x, kernel.shape[0]), kernel, layer.stride, 'valid').add(weight('bias'));
    }
    case 'maxPool2d':
      return tf.maxPool(padded(x, layer.size), layer.size, layer.stride, 'valid');
    case 'rbf': {
      const centres = weight('centres');
      const lengths = x.square().sum(1, true).add(centres.square().sum(0));
      return x.matMul(centres).mul(2).sub(lengths).mul(layer.gamma).exp();
    }
    case 'forest': {
      const rowStarts = tf.range(0, x.size, x.size / rows).reshape([rows, 1]);
      const at = (values: Tensor, places: Tensor): Tensor => tf.gather(values, places.toInt().flatten());
      let nodes = weight('roots').tile([rows]);
      for (let level = 0; level < layer.depth; level++) {
        const values = at(x.flatten(), at(weight('feature'), nodes).reshape([rows, -1]).add(rowStarts));
        nodes = at(weight('left'), nodes).add(values.greater(at(weight('threshold'), nodes)).toFloat());
      }
      return at(weight('shares'), nodes)
        .reshape([rows, weight('roots').size, -1])
        .mean(1)
        .log();
    }
  }
}

function padded(images: Tensor, size: number): Tensor4D {
  return images.pad([0, margin(size), margin(size), 0].map((zeros) => [zeros, zeros])) as Tensor4D;
}
