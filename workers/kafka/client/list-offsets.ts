import type { BrokerLink } from '../wire/broker-link.js';
import {
  byTopic,
  flatten,
  nameOf,
  partitionFinder,
  READ_COMMITTED,
  type TopicPartition,
} from '../wire/data-requests.js';
import { checkCode } from '../wire/faults.js';
import type { Cluster } from './cluster.js';

const TIMESTAMPS = { start: -2, end: -1 } as const;
const UNKNOWN_ERROR = -1;

interface Reply {
  responses: { topic: string; partitions: { partition: number; errorCode: number; offset: string }[] }[];
}

/** Where each partition starts or ends, in the order given. It does not retry. */
export async function listOffsets(
  cluster: Cluster,
  places: readonly TopicPartition[],
  side: keyof typeof TIMESTAMPS,
): Promise<number[]> {
  try {
    const leaders = places.map((place) => cluster.leaderLink('offsets', place));
    const ask = (link: BrokerLink): Promise<Reply> => {
      const led = places.filter((_, index) => leaders[index] === link);
      const topics = byTopic(
        led.map(({ topic, partition }) => ({ topic, partition, timestamp: TIMESTAMPS[side] })),
      );
      return link.call('ListOffsets', { isolationLevel: READ_COMMITTED, topics });
    };
    const replies = await Promise.all([...new Set(leaders)].map(ask));
    const answerFor = partitionFinder(flatten(replies.flatMap((reply) => reply.responses)));
    return places.map((place) => {
      const answer = answerFor(place);
      checkCode(answer?.errorCode ?? UNKNOWN_ERROR, `the offsets of ${nameOf(place)}`);
      return Number(answer?.offset);
    });
  } catch (error) {
    cluster.doubt();
    throw error;
  }
}
