import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster } from '../kafka/client/cluster.js';
import type { ConsumerOptions } from '../kafka/client/consumer.js';
import type { Log } from '../pipeline/log.js';
import type { StreamMeter } from '../pipeline/meters.js';
import type { Pipeline } from '../pipeline/pipeline.js';
import { kafkaConnectionOf, type relaySettings } from './kafka-settings.js';
import { UsageError, type Values } from './settings.js';

const CLOSE_MS = 10_000;

type RelayValues = Values<typeof relaySettings>;

export function consumerOptionsOf(settings: RelayValues): Omit<ConsumerOptions, 'topics'> {
  return {
    group: settings.group,
    sessionTimeoutMs: settings.sessionTimeoutSeconds * 1000,
    maxQueuedBytes: settings.maxQueuedMb << 20,
  };
}

/** Connects to the cluster that holds the input topics and those that the settings write to. */
export function connectRelay(
  settings: RelayValues,
  inputs: readonly string[],
  parts: { log: Log; meter?: StreamMeter },
): Promise<Cluster> {
  const { outputTopic, deadLetterTopic, alertsTopic = [] } = settings;
  const topics = [inputs, outputTopic, deadLetterTopic, alertsTopic].flat();
  const repeated = topics.find((topic, index) => topics.indexOf(topic) !== index);
  if (repeated) {
    throw new UsageError(
      `topic ${repeated} is named twice: input, output, dead letters and alerts need their own`,
    );
  }
  return Cluster.connect(kafkaConnectionOf(settings), topics, { ...parts, needsTopics: inputs.length > 0 });
}

/** For a final fault: to exit while a thread is inside the engine would abort the process. */
export async function closeAndRethrow(pipeline: Pipeline, error: unknown): Promise<never> {
  await Promise.race([pipeline.close(), sleep(CLOSE_MS)]);
  throw error;
}
