import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Headroom } from '../../../../workers/kafka/client/headroom.js';

test('there is room again only below the limit, and failed work frees its share too', async () => {
  const headroom = new Headroom(10);
  const [finish, fail] = [0, 1].map((index) => {
    let end = () => {};
    const work = new Promise<void>((resolve, reject) => {
      end = index === 0 ? resolve : () => reject(new Error('lost'));
    });
    headroom.hold(10, work);
    return end;
  });
  const outcome = () => Promise.race([headroom.room().then(() => 'room'), nextTurn('full')]);
  assert.equal(await outcome(), 'full');
  finish();
  assert.equal(await outcome(), 'full');
  fail();
  assert.equal(await outcome(), 'room');
});

test('lifting the limit frees whoever waits', async () => {
  const headroom = new Headroom(1);
  headroom.hold(1, new Promise(() => {}));
  const waiting = headroom.room().then(() => 'room');
  headroom.lift();
  assert.equal(await Promise.race([waiting, nextTurn('full')]), 'room');
});
