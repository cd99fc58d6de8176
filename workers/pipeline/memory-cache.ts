import { copyRow } from './rows.js';

interface Generation {
  slots: Map<string, number>;
  rows: Float32Array;
}

/**
 * Score rows by view, in two generations: when the young one fills, the old one is dropped whole,
 * and a hit in the old one moves to the young. That is nearly LRU, with no object for an entry.
 */
export class MemoryCache {
  readonly #generationSize: number;
  readonly #width: number;
  #young: Generation;
  #old: Generation;
  #nextSlot = 0;

  constructor(capacity: number, width: number) {
    this.#generationSize = Math.floor(capacity / 2);
    this.#width = width;
    this.#young = this.#newGeneration();
    this.#old = this.#newGeneration();
  }

  /** Copies the rows that it holds into `rows`, and returns the positions of the other views. */
  read(views: readonly string[], rows: Float32Array): number[] {
    const missing: number[] = [];
    for (let position = 0; position < views.length; position++) {
      const view = views[position];
      const youngSlot = this.#young.slots.get(view);
      if (youngSlot !== undefined) {
        copyRow(this.#young.rows, youngSlot, rows, position, this.#width);
        continue;
      }
      const oldSlot = this.#old.slots.get(view);
      if (oldSlot === undefined) {
        missing.push(position);
      } else {
        copyRow(this.#old.rows, oldSlot, rows, position, this.#width);
        this.#add(view, rows, position);
      }
    }
    return missing;
  }

  write(views: readonly string[], rows: Float32Array): void {
    if (this.#generationSize === 0) return;
    for (let position = 0; position < views.length; position++) this.#add(views[position], rows, position);
  }

  #add(view: string, rows: Float32Array, position: number): void {
    if (this.#nextSlot === this.#generationSize) {
      [this.#young, this.#old] = [{ slots: new Map(), rows: this.#old.rows }, this.#young];
      this.#nextSlot = 0;
    }
    copyRow(rows, position, this.#young.rows, this.#nextSlot, this.#width);
    this.#young.slots.set(view, this.#nextSlot++);
  }

  #newGeneration(): Generation {
    return { slots: new Map(), rows: new Float32Array(this.#generationSize * this.#width) };
  }
}
