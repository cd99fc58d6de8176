import { setImmediate as nextTurn } from 'node:timers/promises';
import type { BrokerLink } from '../wire/broker-link.js';
import { fetchPartitions, nameOf, partitionFinder, type TopicPartition } from '../wire/data-requests.js';
import { checkCode, faultOfCode } from '../wire/faults.js';
import { loadCodecsOf, readBatches, type Slice } from '../wire/read-batches.js';
import type { Cluster } from './cluster.js';
import { Dispatcher } from './dispatcher.js';
import { listOffsets } from './list-offsets.js';

const OFFSET_OUT_OF_RANGE = 1;

/** One fetch can inflate to minutes of work, which must hold up neither its earlier slices nor the heartbeats. */
const TURN_MS = 1;

/** A place in a partition. The fetcher moves it. */
export interface Cursor extends TopicPartition {
  /** The next offset to read. Negative for the partition's start, wherever that is. */
  offset: number;
  /** The partition's end when it was last seen. */
  endOffset?: number;
  /** Reading stops here. */
  readonly stopOffset?: number;
}

export interface SliceSink<C> {
  /** A partition's slices come in order, each once the last call has resolved. A rejection is final. */
  onSlice(cursor: C, slice: Slice): void | Promise<void>;
  onFailure(error: unknown): void;
}

/** Reads the committed records of some partitions, through leader changes and outages. */
export class Fetcher<C extends Cursor> {
  readonly #cluster: Cluster;
  readonly #sink: SliceSink<C>;
  readonly #dispatcher: Dispatcher<C>;
  #isStopped = false;

  constructor(cluster: Cluster, sink: SliceSink<C>) {
    this.#cluster = cluster;
    this.#sink = sink;
    this.#dispatcher = new Dispatcher(cluster, {
      operation: 'fetch',
      hasWork: ({ offset, stopOffset }) => stopOffset === undefined || offset < stopOffset,
      serve: (link, cursors) => this.#fetch(link, cursors),
      onFailure: (error) => sink.onFailure(error),
    });
  }

  read(cursors: readonly C[]): void {
    for (const cursor of cursors) this.#dispatcher.add(cursor);
    this.#dispatcher.wake();
  }

  /** No slice is offered after this. */
  stop(): void {
    this.#isStopped = true;
    this.#dispatcher.stop();
  }

  async #fetch(link: BrokerLink, cursors: C[]): Promise<Map<C, unknown>> {
    const { errorCode, partitions } = await fetchPartitions(link, cursors);
    checkCode(errorCode, 'a fetch');

    const replyFor = partitionFinder(partitions);
    const failures = new Map<C, unknown>();
    const strays: C[] = [];
    let turnStart = performance.now();
    for (const cursor of cursors) {
      const fetched = replyFor(cursor);
      if (fetched === undefined) continue;
      if (fetched.errorCode === OFFSET_OUT_OF_RANGE) {
        strays.push(cursor);
      } else if (fetched.errorCode !== 0) {
        failures.set(cursor, faultOfCode(fetched.errorCode, `a read of ${nameOf(cursor)}`));
      } else {
        cursor.endOffset = fetched.endOffset;
        this.#cluster.setbacks.clear(cursor);
        if (fetched.batches.length === 0) continue;
        const endOffset = Math.min(fetched.endOffset, cursor.stopOffset ?? Number.POSITIVE_INFINITY);
        await loadCodecsOf(fetched);
        for (const slice of readBatches({ ...fetched, endOffset }, cursor.offset)) {
          await this.#offer(cursor, slice);
          if (this.#isStopped) return failures;
          if (performance.now() - turnStart < TURN_MS) continue;
          await nextTurn();
          turnStart = performance.now();
        }
      }
    }
    if (strays.length > 0) await this.#rewind(link, strays);
    return failures;
  }

  async #offer(cursor: C, slice: Slice): Promise<void> {
    if (this.#isStopped) return;
    cursor.offset = slice.nextOffset;
    try {
      await this.#sink.onSlice(cursor, slice);
    } catch (error) {
      if (!this.#isStopped) this.#sink.onFailure(error);
      this.stop();
    }
  }

  /** Always to the start: going to the end would skip records that are still there. */
  async #rewind(link: BrokerLink, strays: C[]): Promise<void> {
    // A deposed leader that has not heard the news also lacks the offset, and that is no reason to repeat all.
    await this.#cluster.watch([], link.address);
    const cursors = strays.filter((cursor) => this.#cluster.leaderLink('fetch', cursor) === link);
    const starts = await listOffsets(this.#cluster, cursors, 'start');
    for (const [index, cursor] of cursors.entries()) {
      const { topic, partition, offset } = cursor;
      const start = starts[index];
      if (offset >= 0) {
        const fields = { topic, partition, offset, resumesAt: start };
        this.#cluster.log.warn('the next offset is no longer in its partition', fields);
        if (start > offset) this.#cluster.meter.expired(topic, start - offset);
      }
      await this.#offer(cursor, { records: [], bytes: 0, nextOffset: start });
    }
  }
}
