import type { Anatomy } from '../url/anatomy.js';
import { type Features, QUERY_BAG } from '../url/features.js';
import { bagScale, type HashedBranch, POOLED_WIDTH, ROW_WIDTH } from './hashed-branch.js';
import type { Weights } from './layers.js';

const WORDS = /[a-z\d]+/gi;

/** The hashed branch's own linear head. It is cheap enough to see every URL, and simple enough to explain. */
export class Gate {
  readonly #kernel: Float32Array;
  readonly #bias: Float32Array;

  constructor(
    readonly branch: HashedBranch,
    weights: Weights,
  ) {
    this.#kernel = weights['gate.kernel'].data;
    this.#bias = weights['gate.bias'].data;
  }

  /** Adds the gate's logits for one pooled vector to `logits`. */
  addLogits(pooled: Float32Array, offset: number, logits: Float32Array, at: number): void {
    const kernel = this.#kernel;
    const count = this.#bias.length;
    for (let index = 0; index < count; index++) {
      let sum = this.#bias[index];
      for (let input = 0; input < POOLED_WIDTH; input++)
        sum += pooled[offset + input] * kernel[input * count + index];
      logits[at + index] += sum;
    }
  }

  /** The word of a view whose features add most to a class's lead over benign; empty if none adds any. */
  weightiestWord({ view, pathEnd }: Anatomy, features: Features, classIndex: number): [number, number] {
    const { branch } = this;
    const count = this.#bias.length;
    const leads = new Array<number>(view.length + 1).fill(0);
    for (let bag = 0, index = 0; bag < QUERY_BAG; bag++) {
      const end = features.bagEnds[bag];
      const scale = bagScale(bag, end - index);
      for (; index < end; index++) {
        if (features.places[index] < 0) continue;
        const row = branch.rowOf(features.hashes[index]);
        let lead = 0;
        for (let column = 0, at = bag * ROW_WIDTH * count; column < ROW_WIDTH; column++, at += count) {
          lead += branch.table[row + column] * (this.#kernel[at + classIndex] - this.#kernel[at]);
        }
        leads[features.places[index]] += lead * scale;
      }
    }
    let span: [number, number] = [0, 0];
    let largest = 0;
    for (const { index: start, 0: word } of view.slice(0, pathEnd).matchAll(WORDS)) {
      let lead = 0;
      for (let place = start; place < start + word.length; place++) lead += leads[place];
      if (lead > largest) [largest, span] = [lead, [start, start + word.length]];
    }
    return span;
  }
}
