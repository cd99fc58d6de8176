import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { openEngine } from '../engines/select.js';
import { openScorer } from '../scorer.js';
import { BusyFlag } from './busy-flag.js';
import type { ThreadSetup } from './thread.js';

// The entry point of an inference thread. It answers first with its engine's name, then once for each job,
// in order. A failure ends the thread, and the pool repeats the work elsewhere.
const { bundle, engine: choice, earlyExit, cells } = workerData as ThreadSetup & Pick<BusyFlag, 'cells'>;
const port = parentPort as MessagePort;
const busy = new BusyFlag(cells);

await busy.during(async () => {
  const engine = await openEngine(bundle, choice);
  await (await openScorer(bundle, engine, false)).score(['example.com/warm-up']);
  const scorer = await openScorer(bundle, engine, earlyExit);
  const answer = async (views: string | null): Promise<void> => {
    if (views === null) return port.close();
    const rows = await scorer.score(views.split('\n'));
    // Copied: once one buffer has been transferred, V8 checks every use of a typed array on this thread.
    port.postMessage(rows);
  };

  let previous = Promise.resolve();
  port.on('message', (views: string | null) => {
    previous = previous.then(() => busy.during(() => answer(views)));
  });
  port.postMessage(engine.name);
});
