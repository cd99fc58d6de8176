/** The reason for writing through a producer of our own. If this fails, kafkajs's has been mended. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { startKafkaCluster } from '../../deploy/services/kafka-cluster.js';
import { createTopic, readTopic, withProducer } from '../support/kafka.js';
import { moveLeaders } from './faults/brokers.js';

const TOPIC = 'moving';

test("kafkajs's send() resolves without having stored every record when a leader moves", async (t) => {
  const kafka = await startKafkaCluster({ size: 3, properties: { 'auto.leader.rebalance.enable': false } });
  t.after(() => kafka.stop());
  const { brokers } = kafka;
  await createTopic(brokers, TOPIC, 3);
  await withProducer(brokers, {}, async (producer) => {
    const send = (value: string) =>
      producer.send({
        topic: TOPIC,
        messages: Array.from({ length: 300 }, (_, n) => ({ value, partition: n % 3 })),
      });
    await send('before');
    const partitionAssignment = [0, 1, 2].map((partition) => ({ partition, replicas: [1, 2, 3] }));
    await moveLeaders(brokers, [{ topic: TOPIC, partitionAssignment }]);
    await send('after');
  });
  const stored = (await readTopic(brokers, TOPIC)).filter(({ payload }) => payload === 'after').length;
  t.diagnostic(`${stored} of 300 records were stored`);
  assert.ok(stored < 300);
});
