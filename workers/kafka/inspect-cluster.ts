import { Cluster } from './client/cluster.js';
import type { KafkaConnection } from './connection.js';

const TOPIC_RESOURCE = 2;

export interface TopicReport {
  name: string;
  /** Null if the topic is missing. */
  partitions: number | null;
  /** False too where this user may not read the topic's configuration. */
  compacted: boolean;
}

interface ConfigsReply {
  resources: { resourceName: string; configEntries: { configValue: string }[] }[];
}

/** Looks without changing anything. Tries each broker once, and rejects with one line for the user. */
export async function inspectCluster(
  connection: KafkaConnection,
  topics: readonly string[],
): Promise<{ brokers: number; topics: TopicReport[] }> {
  const cluster = await Cluster.connect({ ...connection, connectTimeoutMs: 0 }, topics);
  try {
    const { resources } = await cluster.askAnyBroker<ConfigsReply>('DescribeConfigs', {
      resources: topics.map((name) => ({ type: TOPIC_RESOURCE, name, configNames: ['cleanup.policy'] })),
    });
    const policyOf = (name: string): string =>
      resources.find(({ resourceName }) => resourceName === name)?.configEntries[0]?.configValue ?? '';
    return {
      brokers: cluster.brokerCount,
      topics: topics.map((name) => ({
        name,
        partitions: cluster.partitionCount(name) || null,
        compacted: policyOf(name).includes('compact'),
      })),
    };
  } finally {
    cluster.close();
  }
}
