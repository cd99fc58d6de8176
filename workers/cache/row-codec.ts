/** How score rows are named and stored in Redis. Changing either needs a new `LAYOUT`. */
import { createHmac, hash } from 'node:crypto';

const LAYOUT = 'urlsieve-rows-1';
const KEY_PREFIX = 'urlsieve:';
/** 162 bits of SHA-256. The rest is withheld, which rules out length extension. */
const KEY_CHARACTERS = 27;
const WORD_BYTES = 4;

export const BUCKET_NAMES = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_'];

/** The braces make a hash tag: a cluster keeps each of the 64 buckets on one node. */
export function bucketKey(bucket: string): string {
  return `${KEY_PREFIX}{${bucket}}`;
}

export function bucketOf(key: string): string {
  return key[KEY_PREFIX.length + 1];
}

export function keysOf(secret: string, digest: string, views: readonly string[]): string[] {
  const salt = createHmac('sha256', secret).update(`${LAYOUT} ${digest}`).digest('base64url');
  return views.map((view) => {
    const name = hash('sha256', salt + view, 'base64url');
    return bucketKey(name[0]) + name.slice(1, KEY_CHARACTERS);
  });
}

/** Ties a row to its key, so that neither garbage nor another key's row passes for it. */
function checksum(key: string, words: Int32Array, start: number, width: number): number {
  let sum = 0x811c9dc5;
  const mix = (word: number): void => {
    sum = Math.imul(sum ^ word, 0x9e3779b1);
    sum ^= sum >>> 15;
  };
  for (let index = key.length - 8; index < key.length; index++) mix(key.charCodeAt(index));
  for (let column = 0; column < width; column++) mix(words[start + column]);
  return sum;
}

/** Moves a batch's rows to and from Redis values: a row's exact bits, then their checksum. */
export class RowCodec {
  readonly valueBytes: number;
  readonly #keys: readonly string[];
  readonly #words: Int32Array;
  readonly #width: number;

  constructor(keys: readonly string[], rows: Float32Array) {
    this.#keys = keys;
    this.#words = new Int32Array(rows.buffer, rows.byteOffset, rows.length);
    this.#width = rows.length / keys.length;
    this.valueBytes = (this.#width + 1) * WORD_BYTES;
  }

  /** The values of the rows at `positions`, end to end. */
  encode(positions: readonly number[]): Buffer {
    const values = Buffer.allocUnsafe(positions.length * this.valueBytes);
    let offset = 0;
    for (const position of positions) {
      for (let column = 0; column < this.#width; column++) {
        offset = values.writeInt32LE(this.#words[position * this.#width + column], offset);
      }
      offset = values.writeInt32LE(this.#checksumAt(position), offset);
    }
    return values;
  }

  /** Fills the row at `position`. Returns false, leaving rubbish there, if the value is not its own. */
  decode(position: number, value: Buffer): boolean {
    if (value.length !== this.valueBytes) return false;
    for (let column = 0; column < this.#width; column++) {
      this.#words[position * this.#width + column] = value.readInt32LE(column * WORD_BYTES);
    }
    return value.readInt32LE(this.#width * WORD_BYTES) === this.#checksumAt(position);
  }

  #checksumAt(position: number): number {
    return checksum(this.#keys[position], this.#words, position * this.#width, this.#width);
  }
}
