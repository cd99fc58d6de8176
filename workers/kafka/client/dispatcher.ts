import type { BrokerLink } from '../wire/broker-link.js';
import type { TopicPartition } from '../wire/data-requests.js';
import { isWorthRetrying } from '../wire/faults.js';
import type { Cluster } from './cluster.js';
import { pause, RETRY_PAUSE_MS } from './setbacks.js';

export interface Traffic<Lane> {
  operation: 'fetch' | 'produce';
  hasWork(lane: Lane): boolean;
  /** Makes one request for lanes that share a leader. Returns the errors of those that failed. */
  serve(link: BrokerLink, lanes: Lane[]): Promise<Map<Lane, unknown>>;
  /** Told of a lane that has failed, before it is tried again. */
  onSetback?(lane: Lane): void;
  /** Told of an error that retrying will not cure. */
  onFailure(error: unknown): void;
}

/**
 * Takes each partition's work to its current leader, and again after a failure. A broker has one request
 * in flight, so what gathers meanwhile shares the next; and a partition is in one, so it keeps its order.
 */
export class Dispatcher<Lane extends TopicPartition> {
  readonly #cluster: Cluster;
  readonly #traffic: Traffic<Lane>;
  /** Longest unserved first. */
  readonly #idleLanes = new Set<Lane>();
  readonly #busyLinks = new Set<BrokerLink>();
  #isStopped = false;

  constructor(cluster: Cluster, traffic: Traffic<Lane>) {
    this.#cluster = cluster;
    this.#traffic = traffic;
  }

  add(lane: Lane): void {
    this.#idleLanes.add(lane);
  }

  /** Call it whenever a lane may have gained work. */
  wake(): void {
    if (this.#isStopped || this.#cluster.closed.aborted) return;
    const loads = new Map<BrokerLink, Lane[]>();
    for (const lane of this.#idleLanes) {
      if (!this.#traffic.hasWork(lane)) continue;
      try {
        const link = this.#cluster.leaderLink(this.#traffic.operation, lane);
        if (this.#busyLinks.has(link)) continue;
        if (!loads.get(link)?.push(lane)) loads.set(link, [lane]);
        this.#idleLanes.delete(lane);
      } catch (error) {
        this.#idleLanes.delete(lane);
        void this.#rest(lane, error);
      }
    }
    for (const link of loads.keys()) this.#busyLinks.add(link);
    for (const [link, lanes] of loads) void this.#serve(link, lanes);
  }

  /** No new request starts. Those in flight are left to finish. */
  stop(): void {
    this.#isStopped = true;
    for (const lane of this.#idleLanes) this.#cluster.setbacks.clear(lane);
  }

  async #serve(link: BrokerLink, lanes: Lane[]): Promise<void> {
    const failures = await this.#traffic
      .serve(link, lanes)
      .catch((error) => new Map(lanes.map((lane) => [lane, error])));
    this.#busyLinks.delete(link);
    // The first goes last: a full reply has no room for those at the end of a request.
    for (const lane of [...lanes.slice(1), lanes[0]]) {
      if (failures.has(lane) && !this.#isStopped) {
        void this.#rest(lane, failures.get(lane));
      } else {
        this.#cluster.setbacks.clear(lane);
        this.#idleLanes.add(lane);
      }
    }
    this.wake();
  }

  async #rest(lane: Lane, error: unknown): Promise<void> {
    if (!isWorthRetrying(error)) {
      this.stop();
      return this.#traffic.onFailure(error);
    }
    this.#cluster.setbacks.note(lane, this.#traffic.operation, error);
    this.#cluster.doubt();
    await pause(RETRY_PAUSE_MS, this.#cluster.closed);
    this.#traffic.onSetback?.(lane);
    if (this.#isStopped || !this.#traffic.hasWork(lane)) this.#cluster.setbacks.clear(lane);
    this.#idleLanes.add(lane);
    this.wake();
  }
}
