import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { run } from '../../../deploy/services/programs.js';
import { readBundle } from '../../../models/runtime/bundle.js';
import { ThreadPool } from '../../../models/runtime/threads/pool.js';
import { temporaryFolder } from '../../support/cli.js';

const setup = { bundle: await readBundle(), engine: 'cpu', earlyExit: true } as const;
const REAL_THREAD = new URL('../../../models/runtime/threads/inference-thread.js', import.meta.url);
const views = ['example.org/a', 'paypal-login.example.top/verify'];

/** The first `failures` threads run `fault` when they get a job, and later ones are real. */
async function faultyPool(fault: string, failures: number) {
  const dir = temporaryFolder();
  const script = join(dir, 'thread.mjs');
  writeFileSync(
    script,
    `import { readdirSync, writeFileSync } from 'node:fs';
     import { parentPort, threadId } from 'node:worker_threads';
     const isFaulty = readdirSync('${dir}').length <= ${failures};
     writeFileSync('${dir}/' + threadId, '');
     if (isFaulty) {
       parentPort.on('message', () => { ${fault} });
       parentPort.postMessage('cpu');
     } else await import('${REAL_THREAD}');`,
  );
  const causes: string[] = [];
  const onRestart = (cause: Error) => causes.push(cause.message);
  return {
    causes,
    pool: await ThreadPool.start(setup, {
      threads: 1,
      script: pathToFileURL(script),
      hangMs: 3000,
      onRestart,
    }),
  };
}

const FAULTS = [
  ['throws', 'throw new Error("device lost")', 'device lost'],
  ['exits', 'process.exit(7)', 'an inference thread exited with code 7'],
  ['hangs', 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)', 'an inference thread hung'],
];

for (const [name, fault, cause] of FAULTS) {
  test(`a thread that ${name} is replaced, and all its jobs are repeated`, async (t) => {
    const { pool, causes } = await faultyPool(fault, 1);
    t.after(() => pool.close());
    const repeated = await Promise.all(views.map((view) => pool.score([view])));
    assert.deepEqual(repeated, await Promise.all(views.map((view) => pool.score([view]))));
    assert.deepEqual(causes, [cause]);
  });
}

test('a failure that keeps coming back is final, and names its cause', async (t) => {
  const { pool } = await faultyPool('throw new Error("device lost")', 3);
  t.after(() => pool.close());
  await assert.rejects(pool.score(views), /inference failed 3 times in a row: device lost/);
});

test('a process may exit while its threads are inside the engine', async () => {
  const script = `
    import { openModel } from '${new URL('../../../models/runtime/open-model.js', import.meta.url)}';
    const model = await openModel({ engine: 'cpu', earlyExit: false, threads: 2 });
    const views = Array(100000).fill('example.org/' + 'ab'.repeat(40));
    await model.score(views.slice(0, 1000));
    model.score(views);
    setTimeout(() => process.exit(0), 100);`;
  const path = join(temporaryFolder(), 'exit.mjs');
  writeFileSync(path, script);
  assert.equal((await run(process.execPath, [path])).stderr, '');
});
