import { partitionFinder } from '../wire/data-requests.js';
import { hasType, isWorthRetrying } from '../wire/faults.js';
import type { Cluster } from './cluster.js';
import { Generation, type SliceHandler } from './generation.js';
import { GroupMember, isFenced, isRebalancing, type Position } from './group-member.js';
import { pause } from './setbacks.js';

/** Between heartbeats and between commits, so also about the most finished work that a crash repeats. */
const BEAT_MS = 500;
/** How long something may fail or wait before the consumer reports it. */
const PATIENCE_MS = 5000;

export interface ConsumerOptions {
  group: string;
  topics: readonly string[];
  sessionTimeoutMs: number;
  /** Fetching waits while admitted work holds this much. */
  maxQueuedBytes: number;
  /** Read only up to these offsets, and then stop. */
  until?: readonly Position[];
}

/**
 * Shares topics with the rest of its group, at least once. An offset is committed only when the handler is
 * done with it and with all before it. Work is finished and committed before its partition is given up.
 */
export class Consumer {
  readonly #cluster: Cluster;
  readonly #options: ConsumerOptions;
  readonly #member: GroupMember;
  #generation: Generation | undefined;
  /** Minus infinity until the first join, since a consumer that is starting gets no grace. */
  #joiningSince: number | null = Number.NEGATIVE_INFINITY;

  constructor(cluster: Cluster, options: ConsumerOptions) {
    this.#cluster = cluster;
    this.#options = options;
    this.#member = new GroupMember(cluster, options.group, options.topics, options.sessionTimeoutMs);
  }

  /** Resolves when `stop` has aborted and the work is drained and committed. Rejects on a final fault. */
  async run(handler: SliceHandler, stop: AbortSignal): Promise<void> {
    try {
      while (!stop.aborted && !(this.#options.until && this.#generation?.isExhausted)) {
        const positions = await this.#join(stop);
        if (positions) await this.#work(positions, handler, stop);
      }
    } finally {
      await this.#member.leave();
    }
  }

  /** Why records are not flowing, or null if they are. */
  problem(): string | null {
    const setback = this.#cluster.setbacks.lasting(PATIENCE_MS);
    if (setback) return setback;
    if (this.#joiningSince !== null && Date.now() - this.#joiningSince > PATIENCE_MS) {
      return `waiting to join group ${this.#options.group}`;
    }
    const stalledMs = this.#generation?.stalledMs ?? 0;
    return stalledMs > 2 * PATIENCE_MS
      ? `a partition has made no progress for ${Math.round(stalledMs / 1000)} s`
      : null;
  }

  async #join(stop: AbortSignal): Promise<Position[] | undefined> {
    this.#joiningSince ??= Date.now();
    const interrupt = (): void => this.#member.interrupt();
    stop.addEventListener('abort', interrupt);
    try {
      const positions = await this.#cluster.setbacks.retry('group', stop, () => this.#member.join());
      this.#joiningSince = null;
      this.#cluster.meter.rebalance();
      this.#cluster.log.info('joined the group', {
        group: this.#options.group,
        partitions: positions.length,
      });
      return positions;
    } catch (error) {
      if (stop.aborted) return undefined;
      throw error;
    } finally {
      stop.removeEventListener('abort', interrupt);
    }
  }

  async #work(positions: Position[], handler: SliceHandler, stop: AbortSignal): Promise<void> {
    const { until, maxQueuedBytes } = this.#options;
    const stopOf = until && partitionFinder(until);
    const cursors = positions.map((position) => ({
      ...position,
      stopOffset: stopOf && (stopOf(position)?.offset ?? 0),
    }));
    const generation = new Generation(this.#cluster, cursors, handler, maxQueuedBytes);
    this.#generation = generation;
    const revoke = (): void => generation.revoke();
    stop.addEventListener('abort', revoke);
    try {
      if (stop.aborted) revoke();
      await this.#keepAlive(generation);
      await this.#commitLast(generation);
    } finally {
      revoke();
      stop.removeEventListener('abort', revoke);
      generation.forgetLag();
      this.#cluster.setbacks.clear(this);
    }
  }

  /** Heartbeats and commits until the generation has ended, which it also decides. */
  async #keepAlive(generation: Generation): Promise<void> {
    const { setbacks } = this.#cluster;
    let heardAt = Date.now();
    await pause(BEAT_MS, generation.ended);
    while (!generation.ended.aborted) {
      generation.reportLag();
      try {
        await this.#member.heartbeat();
        heardAt = Date.now();
        await generation.commitWith((positions) => this.#member.commit(positions));
        setbacks.clear(this);
      } catch (error) {
        if (!isWorthRetrying(error)) throw error;
        if (isRebalancing(error) || isFenced(error)) generation.revoke();
        else setbacks.note(this, 'group', error);
      }
      // Past the session's end, the partitions may be another member's.
      const hasExpired = Date.now() - heardAt > this.#options.sessionTimeoutMs;
      const isFinished = this.#options.until && generation.isExhausted;
      if (hasExpired || isFinished || this.#member.isAssignmentOutdated) generation.revoke();
      await pause(BEAT_MS, generation.ended);
    }
  }

  /** A group that is waiting for this member to rejoin still takes its commits. */
  async #commitLast(generation: Generation): Promise<void> {
    const commit = (): Promise<void> => generation.commitWith((positions) => this.#member.commit(positions));
    if (generation.failure) {
      await commit().catch(() => {});
      throw generation.failure;
    }
    const isTooLate = (error: unknown): boolean => isFenced(error) || isRebalancing(error);
    const isPassing = (error: unknown): boolean =>
      isWorthRetrying(error) && !isTooLate(error) && !hasType(error, 'UNKNOWN_TOPIC_OR_PARTITION');
    await this.#cluster.setbacks.retry('group', this.#cluster.closed, commit, isPassing).catch((error) => {
      if (!isWorthRetrying(error)) throw error;
      this.#cluster.log.warn('could not commit the last offsets, so some records will repeat', {
        cause: error,
      });
    });
  }
}
