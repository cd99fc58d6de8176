import { randomInt } from 'node:crypto';
import { copyRow } from './rows.js';

/** Unknown to whoever sends URLs, so that views cannot be chosen to share a bucket. */
const SEED = randomInt(2 ** 31);
/** Room for a view, on average. Longer ones end a generation early. */
const WORDS_PER_VIEW = 24;
const SPARE_WORDS = 1024;

/** A view as whole words: its length, then its bytes. Views are ASCII. */
class Key {
  words = new Int32Array(SPARE_WORDS);
  length = 0;
  hash = 0;
  #bytes = Buffer.from(this.words.buffer);

  set(view: string): void {
    const length = (view.length >> 2) + 2;
    if (length > this.words.length) {
      this.words = new Int32Array(length);
      this.#bytes = Buffer.from(this.words.buffer);
    }
    const { words } = this;
    words[length - 1] = 0;
    words[0] = this.#bytes.write(view, 4, 'latin1');
    let hash = SEED;
    for (let at = 0; at < length; at++) {
      hash = Math.imul(hash ^ words[at], 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    this.length = length;
    this.hash = hash;
  }
}

class Generation {
  readonly rows: Float32Array;
  readonly #keys: Int32Array;
  readonly #keyStarts: Int32Array;
  /** Pairs of a hash and a row's number plus one, probed in turn; at most half are used. */
  readonly #buckets: Int32Array;
  #size = 0;

  constructor(capacity: number, width: number) {
    this.rows = new Float32Array(capacity * width);
    this.#keys = new Int32Array(capacity * WORDS_PER_VIEW + SPARE_WORDS);
    this.#keyStarts = new Int32Array(capacity + 1);
    this.#buckets = new Int32Array(4 << (32 - Math.clz32(capacity)));
  }

  /** The key's row, or -1. */
  find({ words, length, hash }: Key): number {
    const buckets = this.#buckets;
    const mask = buckets.length - 1;
    for (let at = (hash << 1) & mask; buckets[at + 1] !== 0; at = (at + 2) & mask) {
      if (buckets[at] !== hash) continue;
      const start = this.#keyStarts[buckets[at + 1] - 1];
      let same = 0;
      while (same < length && this.#keys[start + same] === words[same]) same++;
      if (same === length) return buckets[at + 1] - 1;
    }
    return -1;
  }

  /** Gives the key a row, or -1 if there is no room. */
  add({ words, length, hash }: Key): number {
    const start = this.#keyStarts[this.#size];
    if (this.#size + 1 === this.#keyStarts.length || start + length > this.#keys.length) return -1;
    for (let at = 0; at < length; at++) this.#keys[start + at] = words[at];
    this.#keyStarts[++this.#size] = start + length;
    const buckets = this.#buckets;
    const mask = buckets.length - 1;
    let at = (hash << 1) & mask;
    while (buckets[at + 1] !== 0) at = (at + 2) & mask;
    buckets[at] = hash;
    buckets[at + 1] = this.#size;
    return this.#size - 1;
  }

  clear(): void {
    this.#buckets.fill(0);
    this.#size = 0;
  }
}

/**
 * Score rows by view, in two generations: when the young one fills, the old one is dropped whole,
 * and a hit in the old one moves to the young. That is nearly LRU, and the garbage collector sees none of it.
 */
export class MemoryCache {
  readonly #width: number;
  readonly #key = new Key();
  #young: Generation;
  #old: Generation;

  constructor(capacity: number, width: number) {
    this.#width = width;
    this.#young = new Generation(capacity >> 1, width);
    this.#old = new Generation(capacity >> 1, width);
  }

  /** Copies the rows that it holds into `rows`, and returns the positions of the other views. */
  read(views: readonly string[], rows: Float32Array): number[] {
    const missing: number[] = [];
    for (let position = 0; position < views.length; position++) {
      this.#key.set(views[position]);
      const youngRow = this.#young.find(this.#key);
      if (youngRow >= 0) {
        copyRow(this.#young.rows, youngRow, rows, position, this.#width);
        continue;
      }
      const oldRow = this.#old.find(this.#key);
      if (oldRow < 0) {
        missing.push(position);
      } else {
        copyRow(this.#old.rows, oldRow, rows, position, this.#width);
        this.#keep(rows, position);
      }
    }
    return missing;
  }

  write(views: readonly string[], rows: Float32Array): void {
    for (let position = 0; position < views.length; position++) {
      this.#key.set(views[position]);
      this.#keep(rows, position);
    }
  }

  #keep(rows: Float32Array, position: number): void {
    let row = this.#young.add(this.#key);
    if (row < 0) {
      [this.#young, this.#old] = [this.#old, this.#young];
      this.#young.clear();
      row = this.#young.add(this.#key);
    }
    if (row >= 0) copyRow(rows, position, this.#young.rows, row, this.#width);
  }
}
