import type { GradSaveFunc, Tensor } from '@tensorflow/tfjs-node-gpu';
import type { NodeJSKernelBackend } from '@tensorflow/tfjs-node-gpu/dist/nodejs_kernel_backend.js';
import type { TensorFlow } from './load.js';

const lengths = new Map<number, Tensor>();

/** TensorFlow.js has no int64, so each length is made once, through the binding. */
function int64(tf: TensorFlow, backend: NodeJSKernelBackend, value: number): Tensor {
  let tensor = lengths.get(value);
  if (tensor === undefined) {
    const id = backend.binding.createTensor([], backend.binding.TF_INT64, Int32Array.of(value, 0));
    // biome-ignore lint/complexity/useLiteralKeys: the method is private in the package's types
    const wrapped: Tensor = backend['createOutputTensor']({ id, shape: [], dtype: backend.binding.TF_INT32 });
    tensor = tf.keep(wrapped);
    lengths.set(value, tensor);
  }
  return tensor;
}

/** One direction over time-major input, as TensorFlow's fused kernel: twice as fast as separate steps. */
export function lstm(tf: TensorFlow, sequence: Tensor, kernel: Tensor, bias: Tensor): Tensor {
  const backend = tf.backend() as NodeJSKernelBackend;
  const { binding } = backend;
  const attributes = [
    { name: 'T', type: binding.TF_ATTR_TYPE, value: binding.TF_FLOAT },
    { name: 'use_peephole', type: binding.TF_ATTR_BOOL, value: false },
  ];
  const [steps, rows] = sequence.shape;
  const units = bias.size / 4;
  const operands = (x: Tensor, w: Tensor, b: Tensor): Tensor[] => {
    const state = tf.zeros([rows, units]);
    const peephole = tf.zeros([units]);
    return [int64(tf, backend, steps), x, state, state, w, peephole, peephole, peephole, b];
  };
  return tf.customGrad((...args) => {
    const [x, w, b, save] = args as [Tensor, Tensor, Tensor, GradSaveFunc];
    const states = backend.executeMultipleOutputs('BlockLSTMV2', attributes, operands(x, w, b), 7);
    save([x, w, b, ...states]);
    return {
      value: states[6],
      gradFunc: (outputGradient: Tensor, [x, w, b, ...states]: Tensor[]): Tensor[] => {
        const inputs = [...operands(x, w, b), ...states, tf.zerosLike(outputGradient), outputGradient];
        const gradients = backend.executeMultipleOutputs('BlockLSTMGradV2', attributes, inputs, 8);
        return [gradients[0], gradients[3], gradients[7]];
      },
    };
  })(sequence, kernel, bias);
}
