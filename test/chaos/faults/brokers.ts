import { setTimeout as sleep } from 'node:timers/promises';
import type { PartitionReassignment } from 'kafkajs';
import type { Broker } from '../../../deploy/services/kafka-cluster.js';
import { waitFor } from '../../../deploy/services/local-process.js';
import { runKafkaTool, withAdmin } from '../../support/kafka.js';
import type { Fault, Stage } from '../stage.js';

/** As a broker that is surely up sees them. */
async function partitionsOf(stage: Stage, witness: Broker = stage.random.pick(stage.kafka.nodes)) {
  const { topics } = await withAdmin([witness.address], (admin) => admin.fetchTopicMetadata());
  return topics.flatMap(({ name, partitions }) => partitions.map((fields) => ({ topic: name, ...fields })));
}

export function waitForFullReplication(stage: Stage) {
  const isFull = async () => (await partitionsOf(stage)).every(({ isr }) => isr.length === 3);
  return waitFor('every replica to be in sync', isFull);
}

/** A broker that leads some of the output, so that its loss is felt. */
async function busyBroker(stage: Stage) {
  const output = (await partitionsOf(stage)).filter(({ topic }) => topic === stage.topics.output);
  return stage.kafka.nodes[stage.random.pick(output).leader - 1];
}

/** Makes the first of each partition's `replicas` its leader. */
export async function moveLeaders(brokers: string[], topics: PartitionReassignment[]) {
  await withAdmin(brokers, (admin) => admin.alterPartitionReassignments({ topics }));
  const election = ['--election-type', 'preferred', '--all-topic-partitions'];
  await runKafkaTool(brokers, 'org.apache.kafka.tools.LeaderElectionCommand', election);
}

export const rollingRestart: Fault = {
  name: 'brokers restarted in turn',
  mayRepeat: true,
  async inflict(stage) {
    for (const broker of stage.kafka.nodes) {
      await waitForFullReplication(stage);
      await broker.stop('SIGTERM');
      await broker.start();
    }
  },
};

export const leadersMoved: Fault = {
  name: 'leaders moved',
  mayRepeat: true,
  async inflict(stage) {
    const { brokers } = stage.kafka;
    const partitions = await partitionsOf(stage);
    // Each leader goes to the end of its partition's replicas.
    const topics = [...new Set(partitions.map(({ topic }) => topic))].map((topic) => ({
      topic,
      partitionAssignment: partitions
        .filter((partition) => partition.topic === topic)
        .map(({ partitionId, leader }) => {
          const others = [1, 2, 3].filter((id) => id !== leader);
          return {
            partition: partitionId,
            replicas: [...(partitionId % 2 ? others : others.reverse()), leader],
          };
        }),
    }));
    await stage.expectRise('urlsieve_retries_total', () => moveLeaders(brokers, topics));
  },
};

export const brokerKilled: Fault = {
  name: 'broker killed',
  mayRepeat: true,
  async inflict(stage) {
    const broker = await busyBroker(stage);
    await stage.expectRise('urlsieve_retries_total', () => broker.stop('SIGKILL'));
    await stage.catchUp();
    await broker.start();
  },
};

export const brokerFrozen: Fault = {
  name: 'broker frozen',
  mayRepeat: true,
  async inflict(stage) {
    const broker = await busyBroker(stage);
    await stage.expectRise('urlsieve_retries_total', () => broker.signal('SIGSTOP'));
    await stage.catchUp();
    broker.signal('SIGCONT');
  },
};

export const allBrokersDown: Fault = {
  name: 'all brokers down',
  mayRepeat: true,
  async inflict(stage) {
    await Promise.all(stage.kafka.nodes.map((broker) => broker.stop('SIGKILL')));
    await Promise.all([stage.waitForProblem(/cannot reach Kafka/), sleep(stage.options.outageMs)]);
    await Promise.all(stage.kafka.nodes.map((broker) => broker.start()));
  },
};
