import { parseArgs } from 'node:util';
import { type Batch, Kafka, logLevel, type Message, Partitioners } from 'kafkajs';

const NAMES = ['brokers', 'topics', 'output-topic', 'group', 'redis', 'urls', 'fetch-kb'] as const;
/** kafkajs does not split a send, and a broker takes 1 MB. */
const MESSAGES_PER_SEND = 500;

export const flags = parseArgs({
  options: Object.fromEntries(NAMES.map((name) => [name, { type: 'string' }])),
}).values as Record<(typeof NAMES)[number], string>;

/** kafkajs's usual at-least-once loop: an offset is committed after its batch's output is acknowledged. */
export async function consumeAndProduce(transform: (batch: Batch) => Promise<Message[]>): Promise<void> {
  const kafka = new Kafka({ brokers: [flags.brokers], logLevel: logLevel.ERROR });
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  const consumer = kafka.consumer({
    groupId: flags.group,
    maxBytesPerPartition: Number(flags['fetch-kb'] ?? 1024) << 10,
  });
  await Promise.all([producer.connect(), consumer.connect()]);
  await consumer.subscribe({ topic: flags.topics, fromBeginning: true });
  await consumer.run({
    partitionsConsumedConcurrently: 4,
    async eachBatch({ batch }) {
      const messages = await transform(batch);
      for (let start = 0; start < messages.length; start += MESSAGES_PER_SEND) {
        const part = messages.slice(start, start + MESSAGES_PER_SEND);
        await producer.send({ topic: flags['output-topic'], messages: part });
      }
    },
  });
}
