import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HIT, MemoryCache } from '../../../workers/pipeline/memory-cache.js';

test('a row that comes after its generation was reused harms no other entry', () => {
  const cache = new MemoryCache(4, 6);
  const found = new Float32Array(6);
  // The long view's ticket ends up inside the row of `d`, which `e` follows.
  const places = ['aaaaaaaa', 'x', 'b', 'c', 'd', 'e'].map((view, index) => {
    cache.read(view, found, 0);
    return cache.reserve(index + 1);
  });
  const row = Float32Array.of(1, 2, 3, 4, 5, 6);
  cache.fill(places[5], 6, row, 0);
  cache.fill(places[0], 1, new Float32Array(6).fill(9), 0);
  assert.deepEqual([cache.read('e', found, 0), found], [HIT, row]);
});
