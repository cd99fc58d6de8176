/** Fetch and Produce, with their record batches left as bytes. */
import type { BrokerLink } from './broker-link.js';
import { Decoder, Encoder, exchangeAt } from './kafkajs.js';
import type { FetchedPartition } from './read-batches.js';

export interface TopicPartition {
  readonly topic: string;
  readonly partition: number;
}

export type PartitionReply<Fields = unknown> = TopicPartition & { errorCode: number } & Fields;

/** The first versions that allow zstd. Kafka 2.1 and later accept them. */
const FETCH_VERSION = 10;
const PRODUCE_VERSION = 7;

export const READ_COMMITTED = 1;
const ALL_REPLICAS = -1;

const FETCH_WAIT_MS = 500;
const FETCH_BYTES = 4 << 20;
const FETCH_BYTES_PER_PARTITION = 1 << 20;
const REPLICATION_TIMEOUT_MS = 10_000;

export function nameOf({ topic, partition }: TopicPartition): string {
  return `topic ${topic}, partition ${partition}`;
}

/** The nesting that requests use. */
export function byTopic<T extends TopicPartition>(items: readonly T[]): { topic: string; partitions: T[] }[] {
  const topics = [...new Set(items.map((item) => item.topic))];
  return topics.map((topic) => ({ topic, partitions: items.filter((item) => item.topic === topic) }));
}

/** Undoes the nesting of a reply. */
export function flatten<T>(topics: readonly { topic: string; partitions: T[] }[]): (T & { topic: string })[] {
  return topics.flatMap(({ topic, partitions }) => partitions.map((fields) => ({ topic, ...fields })));
}

/** Gives a function that finds a partition's item without a search, since a broker may lead thousands. */
export function partitionFinder<T extends TopicPartition>(
  items: readonly T[],
): (place: TopicPartition) => T | undefined {
  const topics = new Map<string, Map<number, T>>();
  for (const item of items) {
    if (!topics.get(item.topic)?.set(item.partition, item))
      topics.set(item.topic, new Map([[item.partition, item]]));
  }
  return ({ topic, partition }) => topics.get(topic)?.get(partition);
}

interface FetchReply {
  clientSideThrottleTime: number;
  errorCode: number;
  partitions: PartitionReply<FetchedPartition>[];
}

function decodeFetchReply(payload: Buffer): FetchReply {
  const input = new Decoder(payload);
  const clientSideThrottleTime = input.readInt32();
  const errorCode = input.readInt16();
  const _sessionId = input.readInt32();
  const topics = input.readArray(() => ({
    topic: input.readString(),
    partitions: input.readArray(() => ({
      partition: input.readInt32(),
      errorCode: input.readInt16(),
      highWatermark: input.readInt64(),
      endOffset: Number(input.readInt64()),
      logStartOffset: input.readInt64(),
      abortedTransactions: input.readArray(() => ({
        producerId: input.readInt64(),
        firstOffset: Number(input.readInt64()),
      })),
      batches: input.readBytes() ?? Buffer.alloc(0),
    })),
  }));
  return { clientSideThrottleTime, errorCode, partitions: flatten(topics) };
}

/** Answers as soon as any partition has something. Those listed first are served first. */
export function fetchPartitions(
  link: BrokerLink,
  positions: readonly (TopicPartition & { offset: number })[],
): Promise<FetchReply> {
  const { request, response } = exchangeAt('Fetch', FETCH_VERSION, {
    isolationLevel: READ_COMMITTED,
    maxWaitTime: FETCH_WAIT_MS,
    minBytes: 1,
    maxBytes: FETCH_BYTES,
    topics: byTopic(
      positions.map(({ topic, partition, offset }) => ({
        topic,
        partition,
        fetchOffset: `${offset}`,
        maxBytes: FETCH_BYTES_PER_PARTITION,
      })),
    ),
  });
  return link.exchange(() => ({ request, response: { ...response, decode: decodeFetchReply } }));
}

/** Writes one batch to each partition, and answers once every in-sync replica has it. */
export async function producePartitions(
  link: BrokerLink,
  batches: readonly (TopicPartition & { bytes: Buffer })[],
): Promise<PartitionReply[]> {
  const grouped = byTopic(batches);
  const opening = new Encoder().writeString(null).writeInt16(ALL_REPLICAS).writeInt32(REPLICATION_TIMEOUT_MS);
  const parts = [opening.writeInt32(grouped.length).buffer];
  for (const { topic, partitions } of grouped) {
    parts.push(new Encoder().writeString(topic).writeInt32(partitions.length).buffer);
    for (const { partition, bytes } of partitions) {
      parts.push(new Encoder(8).writeInt32(partition).writeInt32(bytes.length).buffer, bytes);
    }
  }
  const { topics } = await link.exchange<{
    topics: { topicName: string; partitions: { partition: number; errorCode: number }[] }[];
  }>(() => ({ ...exchangeAt('Produce', PRODUCE_VERSION, { acks: ALL_REPLICAS }), parts }));
  return flatten(topics.map(({ topicName, partitions }) => ({ topic: topicName, partitions })));
}
