/** A worker's memory through a large backlog, and behind a slow output. It reads Linux's /proc. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, type TestContext, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startKafkaCluster } from '../../deploy/services/kafka-cluster.js';
import { createTopic, runKafkaTool, startWorker, sum, topicsFor, type Worker } from '../support/kafka.js';
import { Audit } from './audit.js';
import { Feeder } from './feeder.js';

const BACKLOG_EVENTS = 10_000_000;
const SOAK_MS = 20 * 60_000;
const SOAK_EVENTS_PER_SECOND = 1000;
/** About two thirds of what the soak's events need. */
const SOAK_OUTPUT_BYTES_PER_SECOND = 450_000;
const MOST_MB = 512;
const MOST_GROWTH = 1.15;

async function setUp(t: TestContext) {
  const kafka = await startKafkaCluster();
  const topics = topicsFor(kafka.brokers);
  for (const topic of [topics.input, topics.output]) await createTopic(kafka.brokers, topic, 8);
  await createTopic(kafka.brokers, topics.dead, 1);
  const [feeder, audit] = [await Feeder.start(kafka.brokers, topics.input), new Audit(topics, 8)];
  t.after(() => {
    feeder.kill();
    audit.stop();
    return kafka.stop();
  });
  return { topics, feeder, audit };
}

function megabytes({ child }: Worker, field: 'VmRSS' | 'VmHWM') {
  const status = readFileSync(`/proc/${child.pid}/status`, 'utf8');
  return Math.round((Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) * 1024) / 1e6);
}

async function assertLevelMemory(t: TestContext, worker: Worker, isDone: () => boolean) {
  const samples: number[] = [];
  for (; !isDone(); await sleep(1000)) samples.push(megabytes(worker, 'VmRSS'));
  const size = Math.floor(samples.length / 4);
  const medians = [0, 1, 2, 3].map(
    (quarter) => samples.slice(quarter * size, (quarter + 1) * size).sort((a, b) => a - b)[size >> 1],
  );
  const peak = megabytes(worker, 'VmHWM');
  t.diagnostic(`peak ${peak} MB; median by quarter ${medians.join(', ')} MB`);
  assert.ok(peak < MOST_MB);
  assert.ok(medians[3] < medians[1] * MOST_GROWTH);
}

describe('memory stays level and under 512 MB', { concurrency: true }, () => {
  test('through a backlog of 10 million events', { timeout: 3_600_000 }, async (t) => {
    const { topics, feeder, audit } = await setUp(t);
    await feeder.burst(BACKLOG_EVENTS);
    await feeder.finish();
    const worker = startWorker(topics, ['--compression', 'lz4']);
    t.after(() => worker.stop('SIGKILL'));
    await assertLevelMemory(t, worker, () => audit.complete === BACKLOG_EVENTS);
    await audit.waitForAll(BACKLOG_EVENTS, 0);
    t.diagnostic(`${audit.complete} events, ${audit.duplicates} duplicates`);
    assert.equal(audit.duplicates, 0);
  });

  test('through a soak of 20 minutes with a slow output', async (t) => {
    const { topics, feeder, audit } = await setUp(t);
    const changeQuota = (...change: string[]) =>
      runKafkaTool(topics.brokers, 'kafka.admin.ConfigCommand', [
        '--alter',
        '--client',
        'urlsieve',
        ...change,
      ]);
    await changeQuota('--add-config', `producer_byte_rate=${SOAK_OUTPUT_BYTES_PER_SECOND}`);
    feeder.flow(SOAK_EVENTS_PER_SECOND);
    const worker = startWorker(topics);
    t.after(() => worker.stop('SIGKILL'));
    const end = Date.now() + SOAK_MS;
    await assertLevelMemory(t, worker, () => Date.now() > end);
    const lag = sum(await worker.metric('urlsieve_consumer_lag'));
    assert.ok(lag > feeder.count / 10, `the output held the worker back, yet lag is ${lag}`);

    await feeder.finish();
    await changeQuota('--delete-config', 'producer_byte_rate');
    await audit.waitForAll(feeder.count, 300_000);
    t.diagnostic(`${audit.complete} events, ${audit.duplicates} duplicates, lag ${lag} at the soak's end`);
    assert.equal(audit.duplicates, 0);
  });
});
