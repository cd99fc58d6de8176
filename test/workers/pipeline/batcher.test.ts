import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { Batcher, type BatchLimits } from '../../../workers/pipeline/batcher.js';
import { MemoryCache } from '../../../workers/pipeline/memory-cache.js';
import { NO_METER } from '../../../workers/pipeline/meters.js';

const rowsOf = (views: readonly string[]) => Float32Array.from(views.flatMap((view) => [+view, -view - 1]));

/** A batcher whose batches finish only when told to. */
function manualBatcher(limits: Partial<BatchLimits> = {}) {
  const batches: { views: readonly string[]; finish(): Promise<void>; fail(error: Error): void }[] = [];
  const scoreBatch = (views: readonly string[]) =>
    new Promise<Float32Array>((resolve, fail) => {
      const finish = () => {
        resolve(rowsOf(views));
        return nextTurn();
      };
      batches.push({ views: [...views], finish, fail });
    });
  const batcher = new Batcher(
    scoreBatch,
    2,
    { maxSize: 4, maxWaitMs: 60_000, lanes: 1, ...limits },
    NO_METER,
  );
  return { batcher, batches, sent: () => batches.map(({ views }) => views.join('')) };
}

test('an idle batcher sends at once, and a busy one gathers callers into one batch', async () => {
  const { batcher, batches, sent } = manualBatcher();
  const calls = [['1'], ['2'], ['3', '4']].map((views) => batcher.score(views));
  assert.deepEqual(sent(), ['1']);
  await batches[0].finish();
  assert.deepEqual(sent(), ['1', '234']);
  await batches[1].finish();
  assert.deepEqual(await Promise.all(calls), [rowsOf(['1']), rowsOf(['2']), rowsOf(['3', '4'])]);
});

test('a part-filled batch leaves at its deadline', (t) => {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const { batcher, sent } = manualBatcher();
  void batcher.score(['1']);
  void batcher.score(['2']);
  t.mock.timers.tick(30_000);
  void batcher.score(['3']);
  assert.deepEqual(sent(), ['1']);
  t.mock.timers.tick(30_000);
  assert.deepEqual(sent(), ['1', '23']);
});

test('batches are bounded in size and in number', async () => {
  const { batcher, batches, sent } = manualBatcher({ maxSize: 2 });
  const call = batcher.score([...'12345678']);
  assert.deepEqual(sent(), ['12', '34']);
  await batches[1].finish();
  assert.deepEqual(sent(), ['12', '34', '56']);
  for (const index of [0, 2, 3]) await batches[index].finish();
  assert.deepEqual(await call, rowsOf([...'12345678']));
});

test('a view that is queued or running is not scored again', async () => {
  const { batcher, batches, sent } = manualBatcher();
  const calls = ['11', '122', '21'].map((views) => batcher.score([...views]));
  for (const index of [0, 1]) await batches[index].finish();
  assert.deepEqual(sent(), ['1', '2']);
  assert.deepEqual(await calls[1], rowsOf([...'122']));
});

test('a failed batch rejects only its own callers, and its views can be asked for again', async () => {
  const { batcher, batches } = manualBatcher();
  const [failing, other] = [batcher.score(['1']), batcher.score(['2'])];
  batches[0].fail(new Error('the device is lost'));
  await assert.rejects(failing, /device is lost/);
  const again = batcher.score(['1']);
  for (const index of [1, 2]) await batches[index].finish();
  assert.deepEqual([await other, await again], [rowsOf(['2']), rowsOf(['1'])]);
});

const calls = fc.array(fc.array(fc.nat(12).map(String), { maxLength: 12 }), { maxLength: 12 });

test('every caller gets its own rows, in whatever order batches finish', async () => {
  const property = fc.asyncProperty(
    fc.scheduler(),
    calls,
    fc.integer({ min: 1, max: 5 }),
    async (s, all, maxSize) => {
      const scoreBatch = (views: readonly string[]) => s.schedule(Promise.resolve(rowsOf(views)));
      const batcher = new Batcher(scoreBatch, 2, { maxSize, maxWaitMs: 60_000, lanes: 2 }, NO_METER);
      const answers = all.map((views) => s.schedule(Promise.resolve()).then(() => batcher.score(views)));
      assert.deepEqual(await s.waitFor(Promise.all(answers)), all.map(rowsOf));
    },
  );
  await fc.assert(property, { seed: 1 });
});

test('the memory cache returns only right rows, and holds no more than its capacity', () => {
  const everyView = Array.from({ length: 13 }, (_, view) => String(view));
  const property = fc.property(calls, fc.nat(10), (all, capacity) => {
    const cache = new MemoryCache(capacity, 2);
    for (const views of [...all, everyView]) {
      const rows = new Float32Array(views.length * 2);
      const missing = cache.read(views, rows);
      if (views === everyView) assert.ok(views.length - missing.length <= capacity);
      for (const position of missing) rows.set(rowsOf([views[position]]), position * 2);
      assert.deepEqual(rows, rowsOf(views));
      cache.write(views, rows);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('the memory cache keeps a view that stays in use', () => {
  const cache = new MemoryCache(8, 2);
  cache.write(['0'], rowsOf(['0']));
  for (let view = 1; view < 50; view++) {
    cache.write([`${view}`], rowsOf([`${view}`]));
    assert.deepEqual(cache.read(['0'], new Float32Array(2)), []);
  }
  assert.deepEqual(cache.read(['1', '49'], new Float32Array(4)), [0]);
});

test('the memory cache tells apart views of any length that differ in one character', () => {
  const cache = new MemoryCache(2000, 1);
  const views = [0, 1, 3, 4, 5, 400, 5000].flatMap((length) =>
    ['', 'b', 'c'].map((end) => 'a'.repeat(length) + end),
  );
  const distinct = [...new Set(views)];
  const numbers = Float32Array.from(distinct.keys());
  cache.write(distinct, numbers);
  const rows = new Float32Array(distinct.length);
  assert.deepEqual([cache.read(distinct, rows), rows], [[], numbers]);
  assert.deepEqual(cache.read(['aa', `${'a'.repeat(5000)}d`], rows), [0, 1]);
});
