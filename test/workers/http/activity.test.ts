import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Activity } from '../../../workers/http/activity.js';
import { openFakePipeline, recordOf } from '../../support/fake-model.js';

const NOW = 1_800_000_000_000;
const pipeline = await openFakePipeline();
const [benign, flagged] = await pipeline.label([
  recordOf('http://a.example/'),
  recordOf('http://dodgy.example/', 'http://evil.example/'),
]);

test('counts events when they were labelled, and leaves out the step in progress', () => {
  const activity = new Activity();
  for (let n = 1; n <= 100; n++) activity.observe({ ...(n > 90 ? flagged : benign), labeled_at: NOW - 1 }, n);
  for (const latency of [null, -5]) activity.observe({ ...benign, labeled_at: NOW - 3000 }, latency);
  for (const labeled_at of [NOW, NOW - 3_600_000]) activity.observe({ ...benign, labeled_at }, 1);

  const { series, verdicts } = activity.summarise(NOW);
  const [earlier, last] = series.slice(-2);
  assert.deepEqual(verdicts, { benign: 92, suspicious: 0, malicious: 10, no_url: 0 });
  assert.deepEqual(earlier, { events_per_second: 1, flagged_per_second: 0, p50_ms: null, p99_ms: null });
  assert.deepEqual(
    Object.values(last).map((value) => Math.round(Number(value))),
    [50, 5, 50, 99],
  );
});

test('keeps the newest flagged events, by their worst URL, in whatever order they come', () => {
  const activity = new Activity();
  for (let age = 0; age < 200; age++) activity.observe({ ...flagged, labeled_at: NOW - age }, null);
  const recent = activity.summarise(NOW).flagged;
  assert.deepEqual([recent.length, recent[0].at, recent[49].at], [50, NOW, NOW - 49]);
  assert.equal(recent[0].result.host, 'evil.example');
});
