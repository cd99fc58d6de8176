/**
 * The latency of single-URL requests to `urlsieve serve`, at a fixed arrival rate. Each is timed from
 * the moment it was due, so a stall counts against every request that it delays. Then the rate of
 * one client that sends large requests, one after another.
 *
 *   node dist/bench/http.js [requests a second] [seconds a run]
 */
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { freePort, LocalProcess, scratchFolder } from '../deploy/services/local-process.js';
import { figure } from './report.js';

const [RATE = 1000, SECONDS = 10] = process.argv.slice(2).map(Number);
const WARM_UP_SECONDS = 5;
const RUNS = 3;
const URLS_PER_LARGE_REQUEST = 1000;

const port = await freePort();
const agent = new Agent({ keepAlive: true, maxSockets: 256 });
let sent = 0;

function classify(urls: string[]): Promise<void> {
  return new Promise((resolve, reject) => {
    request({ host: '127.0.0.1', port, method: 'POST', path: '/v1/classify', agent }, (response) => {
      if (response.statusCode !== 200) reject(new Error(`HTTP ${response.statusCode}`));
      response.resume().on('end', resolve);
    })
      .on('error', reject)
      .end(JSON.stringify({ urls }));
  });
}

/** No two URLs are alike, so none is answered from the cache. */
function nextUrl(): string {
  const n = sent++;
  return `https://cdn.site${n % 9973}.example/assets/2027/${n}/application-bundle.min.js?v=${n}&lang=en`;
}

async function sortedLatencies(seconds: number): Promise<number[]> {
  const start = performance.now();
  const answers: Promise<number>[] = [];
  while (answers.length < RATE * seconds) {
    const due = start + (answers.length * 1000) / RATE;
    if (due > performance.now()) await sleep(1);
    else answers.push(classify([nextUrl()]).then(() => performance.now() - due));
  }
  return (await Promise.all(answers)).sort((a, b) => a - b);
}

async function serverCpuSeconds(): Promise<number> {
  const metrics = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  return Number(/^process_cpu_seconds_total (.+)$/m.exec(metrics)?.[1]);
}

const cli = fileURLToPath(new URL('../workers/cli/main.js', import.meta.url));
const decisions = join(scratchFolder('bench'), 'decisions.jsonl');
const server = new LocalProcess(process.execPath, [
  cli,
  'serve',
  `--port=${port}`,
  `--decisions-file=${decisions}`,
]);
await server.ready(serverCpuSeconds);
await sortedLatencies(WARM_UP_SECONDS);

console.log(`${RATE} uncached single-URL requests a second, ${SECONDS} s a run`);
for (let run = 0; run < RUNS; run++) {
  const cpuBefore = await serverCpuSeconds();
  const latencies = await sortedLatencies(SECONDS);
  const cpuMicroseconds = (((await serverCpuSeconds()) - cpuBefore) * 1e6) / latencies.length;
  const at = (share: number): string => `${latencies[Math.ceil(share * latencies.length) - 1].toFixed(1)} ms`;
  console.log(
    `p50 ${at(0.5)}, p99 ${at(0.99)}, worst ${at(1)}; ${cpuMicroseconds.toFixed(0)} server CPU-µs a request`,
  );
}

console.log(`Requests of ${URLS_PER_LARGE_REQUEST} uncached URLs, one at a time`);
for (let run = 0; run < RUNS; run++) {
  const [cpuBefore, sentBefore, start] = [await serverCpuSeconds(), sent, performance.now()];
  while (performance.now() - start < 1000 * SECONDS) {
    await classify(Array.from({ length: URLS_PER_LARGE_REQUEST }, nextUrl));
  }
  const seconds = [(performance.now() - start) / 1000, (await serverCpuSeconds()) - cpuBefore];
  const [byClock, byCpu] = seconds.map((spent) => figure((sent - sentBefore) / spent));
  console.log(`${byClock} URLs a second, ${byCpu} a server CPU-second`);
}
agent.destroy();
await server.stop('SIGTERM');
