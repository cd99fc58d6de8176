import { type Features, QUERY_BAG } from '../url/features.js';
import { bagScale, HashedBranch, ROW_WIDTH, TABLE_UNIT } from './hashed-branch.js';

const BYTES_PER_WORD = 4;
const EVEN_BYTES = 0x00ff00ff;
/** Flipping these adds 128 to each byte of a word, so that none is negative. */
const SIGN_BITS = 0x80808080 | 0;
/** So many bytes add up within 16 bits. */
const MOST_TERMS = 256;

/** The branch on a bundle's table. It pools to the same numbers faster, a word at a time. */
export class ByteBranch extends HashedBranch {
  readonly #words: Int32Array;
  readonly #sums = new Int32Array(ROW_WIDTH);
  #fetched = new Int32Array(0);

  constructor(table: Int8Array) {
    super(table, TABLE_UNIT);
    const aligned = table.byteOffset % BYTES_PER_WORD === 0 ? table : table.slice();
    this.#words = new Int32Array(aligned.buffer, aligned.byteOffset, table.length / BYTES_PER_WORD);
  }

  override pool({ hashes, bagEnds }: Features, pooled: Float32Array, offset: number): void {
    this.#fetch(hashes, bagEnds[QUERY_BAG - 1]);
    const sums = this.#sums;
    for (let bag = 0, start = 0; bag < QUERY_BAG; start = bagEnds[bag++]) {
      const end = bagEnds[bag];
      for (let from = start; from < end; from += MOST_TERMS)
        this.#add(from, Math.min(end, from + MOST_TERMS));
      const scale = this.unit * bagScale(bag, end - start);
      for (let column = 0; column < ROW_WIDTH; column++) {
        pooled[offset + bag * ROW_WIDTH + column] = (sums[column] - 128 * (end - start)) * scale;
        sums[column] = 0;
      }
    }
  }

  /** Most rows miss the core's cache, and in a loop that does nothing else their waits overlap. */
  #fetch(hashes: Int32Array, count: number): void {
    if (this.#fetched.length < 2 * count) this.#fetched = new Int32Array(2 * hashes.length);
    const fetched = this.#fetched;
    const words = this.#words;
    for (let index = 0; index < count; index++) {
      const word = this.rowOf(hashes[index]) >> 2;
      fetched[2 * index] = words[word];
      fetched[2 * index + 1] = words[word + 1];
    }
  }

  /** Each running total holds two columns, one in each half. */
  #add(start: number, end: number): void {
    const fetched = this.#fetched;
    const sums = this.#sums;
    for (let half = 0; half < 2; half++) {
      let even = 0;
      let odd = 0;
      for (let at = 2 * start + half; at < 2 * end; at += 2) {
        const word = fetched[at] ^ SIGN_BITS;
        even = (even + (word & EVEN_BYTES)) | 0;
        odd = (odd + ((word >>> 8) & EVEN_BYTES)) | 0;
      }
      const column = half * BYTES_PER_WORD;
      sums[column] += even & 0xffff;
      sums[column + 1] += odd & 0xffff;
      sums[column + 2] += even >>> 16;
      sums[column + 3] += odd >>> 16;
    }
  }
}
