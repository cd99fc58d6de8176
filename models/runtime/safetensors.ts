import type { Tensor } from './layers.js';

const ARRAYS = { F32: Float32Array, I32: Int32Array, I8: Int8Array };

export type StoredTensors = Record<string, Tensor<Float32Array | Int32Array | Int8Array>>;

interface Entry {
  dtype: keyof typeof ARRAYS;
  shape: number[];
  data_offsets: [number, number];
}

export function asVectors(arrays: Record<string, StoredTensors[string]['data']>): StoredTensors {
  return Object.fromEntries(
    Object.entries(arrays).map(([name, data]) => [name, { shape: [data.length], data }]),
  );
}

/** Writes the safetensors format: a header's length, a JSON header, then the arrays. */
export function encodeTensors(tensors: StoredTensors): Buffer {
  // Wide elements go first, so that every array is aligned and can be read in place.
  const sorted = Object.entries(tensors).sort(
    ([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT,
  );
  const header: Record<string, Entry> = {};
  let offset = 0;
  for (const [name, { shape, data }] of sorted) {
    const dtype = data instanceof Float32Array ? 'F32' : data instanceof Int32Array ? 'I32' : 'I8';
    header[name] = { dtype, shape, data_offsets: [offset, offset + data.byteLength] };
    offset += data.byteLength;
  }
  const json = JSON.stringify(header);
  const text = Buffer.from(json.padEnd(Math.ceil(json.length / 8) * 8));
  const length = Buffer.alloc(8);
  length.writeBigUInt64LE(BigInt(text.length));
  const arrays = sorted.map(([, { data }]) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  return Buffer.concat([length, text, ...arrays]);
}

/** The arrays are views of `bytes` where they are aligned, as ours always are. */
export function decodeTensors({ buffer, byteOffset }: Uint8Array): StoredTensors {
  const length = Number(new DataView(buffer, byteOffset).getBigUint64(0, true));
  const header: Record<string, Entry> = JSON.parse(Buffer.from(buffer, byteOffset + 8, length).toString());
  const tensors: StoredTensors = {};
  for (const [name, entry] of Object.entries(header)) {
    // Other writers add metadata, and counters of types that no network here needs.
    if (!(entry.dtype in ARRAYS)) continue;
    const [start, end] = entry.data_offsets;
    const Type = ARRAYS[entry.dtype];
    const [from, bytes] = [byteOffset + 8 + length + start, end - start];
    const data =
      from % Type.BYTES_PER_ELEMENT === 0
        ? new Type(buffer as ArrayBuffer, from, bytes / Type.BYTES_PER_ELEMENT)
        : new Type(buffer.slice(from, from + bytes) as ArrayBuffer);
    tensors[name] = { shape: entry.shape, data };
  }
  return tensors;
}
