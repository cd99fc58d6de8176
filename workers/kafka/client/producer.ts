import type { Compression } from '../connection.js';
import type { BrokerLink } from '../wire/broker-link.js';
import { nameOf, partitionFinder, producePartitions, type TopicPartition } from '../wire/data-requests.js';
import { faultOfCode, hasType, KafkaFault } from '../wire/faults.js';
import { type OutgoingRecord, writeBatch } from '../wire/write-batch.js';
import type { Cluster } from './cluster.js';
import { Dispatcher } from './dispatcher.js';
import { pause, RETRY_PAUSE_MS } from './setbacks.js';

/** Just under Kafka's default `max.message.bytes`. */
export const MAX_BATCH_BYTES = 1_000_000;

/** A broker hangs up on a request of 100 MiB without saying why, so such a record is never offered. */
const MAX_RECORD_BYTES = 32 << 20;

/** A topic's lower limit is learnt from its refusals, and forgotten in case it is raised. */
const LEARNT_LIMIT_MS = 60_000;

/** One call of `send`. */
interface Parcel {
  topic: string;
  stream: number;
  records: readonly OutgoingRecord[];
  settledCount: number;
  tooLarge: number[];
  resolve(tooLarge: number[]): void;
  reject(error: unknown): void;
}

interface Lane extends TopicPartition {
  /** The unsettled records of `parcels`, end to end. */
  records: OutgoingRecord[];
  parcels: Parcel[];
  limit: { bytes: number; until: number };
}

/** Writes records, in order, for as long as it takes. Callers bound how much they have outstanding. */
export class Producer {
  readonly #cluster: Cluster;
  readonly #compression: Compression;
  readonly #dispatcher: Dispatcher<Lane>;
  readonly #lanes = new Map<string, Lane>();
  /** Parcels for topics that do not exist yet. */
  #unrouted: Parcel[] = [];
  #isWaitingForTopic = false;
  #failure: unknown;

  constructor(cluster: Cluster, compression: Compression = 'none') {
    this.#cluster = cluster;
    this.#compression = compression;
    this.#dispatcher = new Dispatcher(cluster, {
      operation: 'produce',
      hasWork: (lane) => lane.records.length > 0,
      serve: (link, lanes) => this.#write(link, lanes),
      onSetback: (lane) => this.#rehome(lane),
      onFailure: (error) => this.#fail(error),
    });
    cluster.closed.addEventListener('abort', () =>
      this.#fail(new Error('Kafka did not acknowledge a write')),
    );
  }

  /**
   * Appends to partition `stream` modulo the topic's count, after all earlier calls for that stream.
   * Resolves once every record is on all in-sync replicas, except those whose indexes it returns:
   * the topic refused them as too large. A rejection is final for the whole producer.
   */
  send(topic: string, stream: number, records: readonly OutgoingRecord[]): Promise<number[]> {
    if (this.#failure) return Promise.reject(this.#failure);
    if (records.length === 0) return Promise.resolve([]);
    return new Promise((resolve, reject) => {
      this.#unrouted.push({ topic, stream, records, settledCount: 0, tooLarge: [], resolve, reject });
      this.#route();
    });
  }

  #route(): void {
    this.#unrouted = this.#unrouted.filter((parcel) => {
      const count = this.#cluster.partitionCount(parcel.topic);
      if (count === 0) return true;
      const lane = this.#lane(parcel.topic, parcel.stream % count);
      lane.parcels.push(parcel);
      for (const record of parcel.records) lane.records.push(record);
      return false;
    });
    // Slices that one batch of the model finishes together then share a request.
    queueMicrotask(() => process.nextTick(() => this.#dispatcher.wake()));
    if (this.#unrouted.length > 0 && !this.#isWaitingForTopic) void this.#routeLater();
  }

  async #routeLater(): Promise<void> {
    this.#isWaitingForTopic = true;
    this.#cluster.doubt();
    await pause(RETRY_PAUSE_MS, this.#cluster.closed);
    this.#isWaitingForTopic = false;
    const refusal = this.#cluster.finalFault();
    if (refusal) this.#fail(refusal);
    this.#route();
  }

  /** A topic that is made again may have fewer partitions, and what waits for a lost one would wait for ever. */
  #rehome(lane: Lane): void {
    const count = this.#cluster.partitionCount(lane.topic);
    if (count === 0 || lane.partition < count) return;
    const heir = this.#lane(lane.topic, lane.partition % count);
    heir.parcels = heir.parcels.concat(lane.parcels.splice(0));
    heir.records = heir.records.concat(lane.records.splice(0));
  }

  #lane(topic: string, partition: number): Lane {
    const key = `${topic} ${partition}`;
    let lane = this.#lanes.get(key);
    if (!lane) {
      lane = { topic, partition, records: [], parcels: [], limit: { bytes: 0, until: 0 } };
      this.#lanes.set(key, lane);
      this.#dispatcher.add(lane);
    }
    return lane;
  }

  async #write(link: BrokerLink, lanes: Lane[]): Promise<Map<Lane, unknown>> {
    const batches = lanes.flatMap((lane) => {
      const maxBytes = Date.now() < lane.limit.until ? lane.limit.bytes : MAX_BATCH_BYTES;
      const { topic, partition, records } = lane;
      const batch = { lane, topic, partition, ...writeBatch(records, maxBytes, this.#compression) };
      if (batch.bytes.length <= MAX_RECORD_BYTES) return batch;
      refuseFirst(lane);
      return [];
    });
    const replyFor = partitionFinder(await producePartitions(link, batches));

    const failures = new Map<Lane, unknown>();
    for (const { lane, count, plainBytes } of batches) {
      const fault = faultOfWrite(lane, replyFor(lane)?.errorCode);
      if (fault === null) {
        settle(lane, count);
      } else if (!hasType(fault, 'MESSAGE_TOO_LARGE', 'RECORD_LIST_TOO_LARGE')) {
        failures.set(lane, fault);
      } else if (count > 1) {
        lane.limit = { bytes: plainBytes / 2, until: Date.now() + LEARNT_LIMIT_MS };
      } else {
        refuseFirst(lane);
      }
    }
    return failures;
  }

  #fail(error: unknown): void {
    this.#failure ??= error;
    this.#dispatcher.stop();
    const parcels = [...this.#lanes.values()].flatMap((lane) => lane.parcels);
    for (const parcel of [...parcels, ...this.#unrouted.splice(0)]) parcel.reject(this.#failure);
  }
}

/** The send check: a batch is stored only if the reply names its partition, without an error. */
function faultOfWrite(place: TopicPartition, code: number | undefined): KafkaFault | null {
  if (code === 0) return null;
  if (code === undefined) return new KafkaFault('UNREACHABLE', `Kafka did not answer for ${nameOf(place)}`);
  return faultOfCode(code, `a write to ${nameOf(place)}`);
}

function refuseFirst(lane: Lane): void {
  lane.parcels[0].tooLarge.push(lane.parcels[0].settledCount);
  settle(lane, 1);
}

function settle(lane: Lane, count: number): void {
  lane.records.splice(0, count);
  for (let left = count; left > 0; ) {
    const parcel = lane.parcels[0];
    const taken = Math.min(left, parcel.records.length - parcel.settledCount);
    parcel.settledCount += taken;
    left -= taken;
    if (parcel.settledCount === parcel.records.length) lane.parcels.shift()?.resolve(parcel.tooLarge);
  }
}
