import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { openEngine } from '../engines/select.js';
import { openScorer } from '../scorer.js';
import type { ThreadSetup } from './thread.js';

// The entry point of an inference thread. It answers first with its engine's name, then once for each job,
// in order. A failure ends the thread, and the pool repeats the work elsewhere.
const { bundle, engine: choice, earlyExit } = workerData as ThreadSetup;
const port = parentPort as MessagePort;
const engine = await openEngine(bundle, choice);
await (await openScorer(bundle, engine, false)).score(['example.com/warm-up']);
const scorer = await openScorer(bundle, engine, earlyExit);

let previous = Promise.resolve();
port.on('message', (views: string | null) => {
  previous = previous.then(async () => {
    if (views === null) return port.close();
    const rows = await scorer.score(views.split('\n'));
    port.postMessage(rows, [rows.buffer as ArrayBuffer]);
  });
});
port.postMessage(engine.name);
