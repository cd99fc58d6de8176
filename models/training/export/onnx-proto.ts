import protobuf from 'protobufjs';
import type { Input } from '../../runtime/layers.js';

/** The part of ONNX's schema that the export uses, with its field numbers. */
const SCHEMA = `
  syntax = "proto2";
  message Model { optional int64 irVersion = 1; optional string producer = 2; optional Graph graph = 7; repeated OperatorSet opsets = 8; }
  message OperatorSet { optional string domain = 1; optional int64 version = 2; }
  message Graph { repeated Node nodes = 1; optional string name = 2; repeated Constant constants = 5; repeated Port inputs = 11; repeated Port outputs = 12; }
  message Node { repeated string inputs = 1; repeated string outputs = 2; optional string op = 4; repeated Attribute attributes = 5; }
  message Attribute { optional string name = 1; optional int64 int = 3; optional string text = 4; repeated int64 ints = 8; optional int32 type = 20; }
  message Constant { repeated int64 shape = 1; optional int32 elementType = 2; optional string name = 8; optional bytes data = 9; }
  message Port { optional string name = 1; optional Type type = 2; }
  message Type { optional TensorType tensor = 1; }
  message TensorType { optional int32 elementType = 1; optional Shape shape = 2; }
  message Shape { repeated Dimension dimensions = 1; }
  message Dimension { optional int64 size = 1; optional string name = 2; }`;

export const ELEMENT_TYPES = { float32: 1, int32: 6, int64: 7 };
const ATTRIBUTE_TYPES = { int: 2, text: 3, ints: 7 };

export type Attributes = Record<string, number | string | number[]>;

/** Collects nodes and constants, and writes them as an ONNX model. */
export class OnnxGraph {
  readonly #nodes: object[] = [];
  readonly #constants: object[] = [];

  /** Returns the name of the node's output. */
  node(
    op: string,
    inputs: string[],
    attributes: Attributes = {},
    output = `${op}${this.#nodes.length}`,
  ): string {
    const encoded = Object.entries(attributes).map(([name, value]) => {
      const field = Array.isArray(value) ? 'ints' : typeof value === 'string' ? 'text' : 'int';
      return { name, [field]: value, type: ATTRIBUTE_TYPES[field] };
    });
    this.#nodes.push({ op, inputs, outputs: [output], attributes: encoded });
    return output;
  }

  constant(values: Float32Array | BigInt64Array, shape: number[]): string {
    const name = `constant${this.#constants.length}`;
    const elementType = ELEMENT_TYPES[values instanceof Float32Array ? 'float32' : 'int64'];
    const data = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    this.#constants.push({ name, shape, elementType, data });
    return name;
  }

  integers(...values: number[]): string {
    return this.constant(BigInt64Array.from(values, BigInt), [values.length]);
  }

  encode(inputs: Input[], output: Input): Uint8Array {
    const port = ({ name, type, shape }: Input): object => {
      const dimensions = ['urls', ...shape].map((size) =>
        typeof size === 'number' ? { size } : { name: size },
      );
      return { name, type: { tensor: { elementType: ELEMENT_TYPES[type], shape: { dimensions } } } };
    };
    const graph = {
      name: 'urlsieve',
      nodes: this.#nodes,
      constants: this.#constants,
      inputs: inputs.map(port),
      outputs: [port(output)],
    };
    const model = { irVersion: 8, producer: 'urlsieve', opsets: [{ domain: '', version: 17 }], graph };
    return protobuf.parse(SCHEMA).root.lookupType('Model').encode(model).finish();
  }
}
