import { copy } from '../../models/runtime/copy.js';
import { TextKey, TextTable } from '../../models/runtime/text-table.js';

const USUAL_VIEW_BYTES = 88;
/** A cache that is to keep no rows still keeps this many tickets. */
const TICKETS_ONLY = 16_384;

export const HIT = 0;
export const MISS = -1;
/** A ticket is kept in a 32-bit float, which counts exactly up to here. */
export const LAST_TICKET = 2 ** 24;

/**
 * Score rows by view, in two generations: when the young one fills, the old one is dropped whole,
 * and a hit in the old one moves to the young. That is nearly LRU, and the garbage collector sees none of it.
 *
 * While a view is being scored, its row begins with its ticket, negated. So one lookup finds both kinds.
 */
export class MemoryCache {
  readonly #width: number;
  readonly #keepsRows: boolean;
  readonly #key = new TextKey();
  #young: TextTable;
  #old: TextTable;
  /** Of the view last read, in the young generation. */
  #place = -1;

  constructor(capacity: number, width: number) {
    const size = { capacity: (capacity || TICKETS_ONLY) >> 1, width, textBytes: USUAL_VIEW_BYTES };
    this.#width = width;
    this.#keepsRows = capacity > 0;
    this.#young = new TextTable(size);
    this.#old = new TextTable(size);
  }

  /** Copies the view's row to `at` and returns `HIT`; or returns the ticket that it waits under, or `MISS`. */
  read(view: string, rows: Float32Array, at: number): number {
    this.#key.set(view);
    this.#place = this.#young.find(this.#key);
    const table = this.#place >= 0 ? this.#young : this.#old;
    const place = this.#place >= 0 ? this.#place : table.find(this.#key);
    if (place < 0) return MISS;
    if (table.values[place] < 0) return -table.values[place];
    copy(table.values, place, rows, at, this.#width);
    if (table === this.#old && this.#add() >= 0) copy(rows, at, this.#young.values, this.#place, this.#width);
    return HIT;
  }

  /** Marks the view last read as waiting, and returns its place for `fill`. Tickets start at 1. */
  reserve(ticket: number): number {
    if (this.#place < 0 && this.#add() < 0) return -1;
    const { values } = this.#young;
    values[this.#place] = -ticket;
    // A ticket left here by an earlier generation would let `fill` write across two entries.
    for (let column = 1; column < this.#width; column++) values[this.#place + column] = 0;
    return this.#place;
  }

  /** Stores the row at `at`, unless its place has been given to something else meanwhile. */
  fill(place: number, ticket: number, rows: Float32Array, at: number): void {
    const { values } = this.#young.values[place] === -ticket ? this.#young : this.#old;
    if (this.#keepsRows && values[place] === -ticket) copy(rows, at, values, place, this.#width);
  }

  #add(): number {
    this.#place = this.#young.add(this.#key);
    if (this.#place < 0) {
      [this.#young, this.#old] = [this.#old, this.#young];
      this.#young.clear();
      this.#place = this.#young.add(this.#key);
    }
    return this.#place;
  }
}
