import { POOLED_WIDTH } from '../../runtime/hashed-branch.js';
import { evaluator, type Layer, type Network, type Tensor, type Weights } from '../../runtime/layers.js';
import { OnnxGraph, type Port } from './onnx-proto.js';

/** Compiles a network. Sequences are laid out as in TensorFlow: URL, step, channel. */
export function toOnnx({ layers, output }: Network, weights: Weights, classCount: number): Uint8Array {
  const ports: Port[] = [
    { name: 'tokens', type: 'int32', shape: ['urls', 'length'] },
    { name: 'pooled', type: 'float32', shape: ['urls', POOLED_WIDTH] },
    { name: 'evidence', type: 'float32', shape: ['urls', classCount] },
  ];
  const graph = new OnnxGraph();
  const used = new Set<string>();
  const valueAt = evaluator(
    layers,
    (name) => used.add(name) && name,
    (layer, inputs) => compile(graph, layer, inputs, (part) => weights[`${layer.name}.${part}`]),
  );
  const name = graph.node('Identity', [valueAt(output)], {}, 'logits');
  const inputs = ports.filter((port) => used.has(port.name));
  return graph.encode(inputs, { name, type: 'float32', shape: ['urls', classCount] });
}

function compile(graph: OnnxGraph, layer: Layer, inputs: string[], weight: (part: string) => Tensor): string {
  const [x] = inputs;
  const constant = (part: string): string => graph.constant(weight(part).data, weight(part).shape);
  const transpose = (value: string, ...perm: number[]): string => graph.node('Transpose', [value], { perm });
  switch (layer.op) {
    case 'embed':
      return graph.node('Gather', [constant('table'), x]);
    case 'conv': {
      const [size] = weight('kernel').shape;
      const kernel = transpose(constant('kernel'), 2, 1, 0);
      const pads = [Math.floor((size - 1) / 2), Math.ceil((size - 1) / 2)];
      return transpose(graph.node('Conv', [transpose(x, 0, 2, 1), kernel], { pads }), 0, 2, 1);
    }
    case 'maxPool': {
      const window = { kernel_shape: [layer.size], strides: [layer.size] };
      return transpose(graph.node('MaxPool', [transpose(x, 0, 2, 1)], window), 0, 2, 1);
    }
    case 'globalMax':
      return graph.node('ReduceMax', [x], { axes: [1], keepdims: 0 });
    case 'biLstm': {
      const units = weight('forwardBias').data.length / 4;
      const operands = lstmOperands(graph, units, weight);
      const attributes = { direction: 'bidirectional', hidden_size: units };
      const states = graph.node('LSTM', [transpose(x, 1, 0, 2), ...operands], attributes);
      return graph.node('Reshape', [transpose(states, 2, 0, 1, 3), graph.integers(0, 0, -1)]);
    }
    case 'attention': {
      const scores = graph.node('Reshape', [
        graph.node('MatMul', [x, constant('query')]),
        graph.integers(0, 1, -1),
      ]);
      return graph.node('Flatten', [graph.node('MatMul', [graph.node('Softmax', [scores]), x])]);
    }
    case 'dense':
      return graph.node('Gemm', [x, constant('kernel'), constant('bias')]);
    case 'relu':
      return graph.node('Relu', [x]);
    case 'slice':
      return graph.node('Slice', [
        x,
        graph.integers(layer.start),
        graph.integers(layer.end),
        graph.integers(1),
      ]);
    case 'concat':
      return graph.node('Concat', inputs, { axis: 1 });
    case 'add':
      return inputs.reduce((sum, term) => graph.node('Add', [sum, term]));
  }
}

/** ONNX orders gates input, output, forget, cell; these are their places in TensorFlow's order. */
const GATES = [0, 3, 1, 2];

/** TensorFlow stacks input and recurrent weights in one kernel. ONNX wants them apart, and transposed. */
function lstmOperands(graph: OnnxGraph, units: number, weight: (part: string) => Tensor): string[] {
  const columns = GATES.flatMap((gate) => Array.from({ length: units }, (_, unit) => gate * units + unit));
  const directions = ['forward', 'backward'];
  const kernelRows = (start: number, length: number): string => {
    const values = directions.flatMap((direction) => {
      const { data } = weight(`${direction}Kernel`);
      return columns.flatMap((column) =>
        Array.from({ length }, (_, row) => data[(start + row) * 4 * units + column]),
      );
    });
    return graph.constant(Float32Array.from(values), [2, 4 * units, length]);
  };
  const biases = directions.flatMap((direction) => [
    ...columns.map((column) => weight(`${direction}Bias`).data[column]),
    ...columns.map(() => 0),
  ]);
  const width = weight('forwardKernel').shape[0] - units;
  return [
    kernelRows(0, width),
    kernelRows(width, units),
    graph.constant(Float32Array.from(biases), [2, 8 * units]),
  ];
}
