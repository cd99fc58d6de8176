/**
 * Squid's external ACL helper. It answers OK (the ACL matches) for a malicious URL, and ERR for
 * anything else, failures included. It needs nothing but Node, so it can be copied on its own.
 */
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import type { ClassifyReply } from '../../schemas/api.js';

interface Question {
  channel: string;
  url: string;
}

const COMPLAINT_INTERVAL_MS = 10_000;

const { values: options } = parseArgs({
  options: {
    server: { type: 'string', default: 'http://127.0.0.1:8080' },
    'token-file': { type: 'string' },
    'timeout-ms': { type: 'string', default: '750' },
    'match-suspicious': { type: 'boolean', default: false },
  },
});
const endpoint = `${options.server.replace(/\/$/, '')}/v1/classify`;
const tokenFile = options['token-file'];
const headers = new Headers({ 'content-type': 'application/json' });
if (tokenFile) headers.set('authorization', `Bearer ${readFileSync(tokenFile, 'utf8').trim()}`);
const matching = options['match-suspicious'] ? ['malicious', 'suspicious'] : ['malicious'];

let waiting: Question[] = [];
let complainedAt = 0;

/** Squid escapes each field bytewise. */
function parseQuestion(line: string): Question {
  const [channel, field = ''] = line.split(' ');
  const bytes = field.replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return { channel, url: Buffer.from(bytes, 'latin1').toString() };
}

async function classify(urls: string[]): Promise<ClassifyReply['results']> {
  const signal = AbortSignal.timeout(Number(options['timeout-ms']));
  const response = await fetch(endpoint, { method: 'POST', headers, body: JSON.stringify({ urls }), signal });
  const body = await response.text();
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return (JSON.parse(body) as ClassifyReply).results;
}

function answerOf(result: ClassifyReply['results'][number]): string {
  return `${matching.includes(result.verdict) ? 'OK' : 'ERR'} log=${result.verdict}`;
}

/** Squid copies stderr to cache.log. */
function complain(error: Error): void {
  if (Date.now() - complainedAt < COMPLAINT_INTERVAL_MS) return;
  complainedAt = Date.now();
  console.error(`urlsieve: letting requests through unchecked: ${error.cause ?? error.message}`);
}

async function answerWaiting(): Promise<void> {
  const questions = waiting;
  waiting = [];
  let answers: string[] = [];
  try {
    answers = (await classify(questions.map(({ url }) => url))).map(answerOf);
  } catch (error) {
    complain(error as Error);
  }
  // Not BH: Squid refuses a request whose helper reports a failure.
  const lines = questions.map(
    ({ channel }, index) => `${channel} ${answers[index] ?? 'ERR log=unchecked'}\n`,
  );
  process.stdout.write(lines.join(''));
}

// Lines that arrive together share one request.
createInterface({ input: process.stdin }).on('line', (line) => {
  if (waiting.push(parseQuestion(line)) === 1) queueMicrotask(answerWaiting);
});
