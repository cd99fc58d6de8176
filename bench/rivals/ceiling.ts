/** Copies one topic to another with kafkajs, and does nothing else. */
import { consumeAndProduce } from './kafkajs-loop.js';

await consumeAndProduce(async ({ messages, partition }) =>
  messages.map(({ key, value }) => ({ key, value, partition })),
);
