import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { kafkaCommand } from '../../deploy/services/kafka-cluster.js';
import { madeUpUrls } from '../support/made-up-urls.js';

const TICK_MS = 100;
const CHUNK = 1000;
const PRODUCER_PROPERTIES = [
  ...['enable.idempotence=true', 'acks=all', 'linger.ms=20', 'batch.size=100000'],
  ...['retries=1000000', 'delivery.timeout.ms=3600000', 'max.block.ms=3600000'],
  ...['request.timeout.ms=10000', 'metadata.max.age.ms=2000'],
];

/** Half of the events repeat one of these, so that the caches have work too. */
export const POPULAR_URLS = madeUpUrls(5000).map(({ url }) => url);

export const isPopular = (number: number) => number % 2 === 0;
export const popularIndex = (number: number) => (number >> 1) % POPULAR_URLS.length;

function urlOf(number: number) {
  const url = POPULAR_URLS[popularIndex(number)];
  return isPopular(number)
    ? url
    : url.replace('//', `//n${number}.`).replace(/n\d+\.(203\S+)/, `$1?${number}`);
}

/** Numbers events from zero, and writes them exactly once each through Kafka's Java producer. */
export class Feeder {
  /** How many numbers have been given out. */
  count = 0;
  readonly #producer;
  #timer: NodeJS.Timeout | undefined;

  static async start(brokers: string[], topic: string) {
    const args = ['--bootstrap-server', brokers.join(), '--topic', topic, '--property', 'parse.key=true'];
    const properties = PRODUCER_PROPERTIES.flatMap((property) => ['--producer-property', property]);
    const tool = ['org.apache.kafka.tools.ConsoleProducer', '--compression-codec', 'lz4'];
    return new Feeder(await kafkaCommand([...tool, ...args, ...properties]));
  }

  private constructor([java, args]: [string, string[]]) {
    this.#producer = spawn(java, args, { stdio: ['pipe', 'ignore', 'ignore'] });
    process.once('exit', () => this.kill());
  }

  /** Numbered events for the caller to write. The audit misses them if it does not. */
  take(count: number, urls?: string[]) {
    return Array.from({ length: count }, () => {
      const number = this.count++;
      const links = urls ? { urls } : { url: urlOf(number) };
      return { key: `${number}`, value: JSON.stringify({ ...links, message_id: `${number}` }) };
    });
  }

  /** Returns false if the producer is behind. */
  write(events: { key: string; value: string }[]) {
    return this.#producer.stdin.write(events.map(({ key, value }) => `${key}\t${value}\n`).join(''));
  }

  async burst(count: number) {
    for (let left = count; left > 0; left -= CHUNK) {
      if (!this.write(this.take(Math.min(left, CHUNK)))) await once(this.#producer.stdin, 'drain');
    }
  }

  flow(perSecond: number) {
    this.#timer = setInterval(() => this.write(this.take((perSecond * TICK_MS) / 1000)), TICK_MS);
  }

  /** Resolves once Kafka has every event. */
  async finish() {
    clearInterval(this.#timer);
    this.#producer.stdin.end();
    assert.deepEqual(await once(this.#producer, 'exit'), [0, null], 'the producer wrote every event');
  }

  kill() {
    clearInterval(this.#timer);
    this.#producer.stdin.destroy();
    this.#producer.kill('SIGKILL');
  }
}
