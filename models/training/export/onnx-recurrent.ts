import type { Tensor } from '../../runtime/layers.js';
import type { OnnxGraph } from './onnx-proto.js';

/** ONNX orders an LSTM's gates input, output, forget, cell; these are their places in TensorFlow's order. */
const LSTM_GATES = [0, 3, 1, 2];

const FORWARD = ['forwardKernel', 'forwardBias'];
const KINDS = {
  biLstm: { op: 'LSTM', gates: LSTM_GATES, directions: [FORWARD, ['backwardKernel', 'backwardBias']] },
  lstm: { op: 'LSTM', gates: LSTM_GATES, directions: [FORWARD] },
  rnn: { op: 'RNN', gates: [0], directions: [['kernel', 'bias']] },
};

/**
 * Runs a recurrent layer over a time-major sequence. TensorFlow stacks input and recurrent weights in one
 * kernel; ONNX wants them apart, and transposed.
 */
export function compileRecurrent(
  graph: OnnxGraph,
  kind: keyof typeof KINDS,
  sequence: string,
  weight: (part: string) => Tensor,
): string {
  const { op, gates, directions } = KINDS[kind];
  const [height, width] = weight(directions[0][0]).shape;
  const units = width / gates.length;
  const columns = gates.flatMap((gate) => Array.from({ length: units }, (_, unit) => gate * units + unit));
  const kernelRows = (start: number, length: number): string => {
    const values = directions.flatMap(([kernel]) => {
      const { data } = weight(kernel);
      return columns.flatMap((column) =>
        Array.from({ length }, (_, row) => data[(start + row) * width + column]),
      );
    });
    return graph.constant(Float32Array.from(values), [directions.length, width, length]);
  };
  const biases = directions.flatMap(([, bias]) => [
    ...columns.map((column) => weight(bias).data[column]),
    ...columns.map(() => 0),
  ]);
  const operands = [
    kernelRows(0, height - units),
    kernelRows(height - units, units),
    graph.constant(Float32Array.from(biases), [directions.length, 2 * width]),
  ];
  const direction = directions.length === 2 ? 'bidirectional' : 'forward';
  return graph.node(op, [sequence, ...operands], { direction, hidden_size: units });
}
