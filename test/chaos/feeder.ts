import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { KCAT_PATIENCE, kcatPath } from '../support/kafka.js';
import { madeUpUrls } from '../support/made-up-urls.js';

const TICK_MS = 100;
const CHUNK = 1000;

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

/** Numbers events from zero, and writes them through librdkafka, which retries for as long as it takes. */
export class Feeder {
  /** How many numbers have been given out. */
  count = 0;
  readonly #kcat;
  #timer: NodeJS.Timeout | undefined;

  constructor(brokers: string[], topic: string) {
    const options = ['enable.idempotence=true', 'message.timeout.ms=0', 'linger.ms=20'];
    const args = ['-P', '-b', brokers.join(), '-t', topic, '-K', '\t', '-z', 'lz4', ...KCAT_PATIENCE];
    this.#kcat = spawn(kcatPath(), [...args, ...options.flatMap((option) => ['-X', option])], {
      stdio: ['pipe', 'ignore', 'ignore'],
    });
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

  /** Returns false if kcat is behind. */
  write(events: { key: string; value: string }[]) {
    return this.#kcat.stdin.write(events.map(({ key, value }) => `${key}\t${value}\n`).join(''));
  }

  async burst(count: number) {
    for (let left = count; left > 0; left -= CHUNK) {
      if (!this.write(this.take(Math.min(left, CHUNK)))) await once(this.#kcat.stdin, 'drain');
    }
  }

  flow(perSecond: number) {
    this.#timer = setInterval(() => this.write(this.take((perSecond * TICK_MS) / 1000)), TICK_MS);
  }

  /** Resolves once Kafka has every event. */
  async finish() {
    clearInterval(this.#timer);
    this.#kcat.stdin.end();
    assert.deepEqual(await once(this.#kcat, 'exit'), [0, null], 'kcat wrote every event');
  }

  kill() {
    clearInterval(this.#timer);
    this.#kcat.stdin.destroy();
    this.#kcat.kill('SIGKILL');
  }
}
