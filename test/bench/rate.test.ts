import assert from 'node:assert/strict';
import { test } from 'node:test';
import { rateOf } from '../../bench/kafka/rate.js';

test('ten bursts give their true rate within 2%, wherever the readings begin and end', () => {
  const [burst, period] = [20_000, 3];
  for (let start = 0; start < period; start += 0.25) {
    for (let seconds = 10 * period; seconds < 11 * period; seconds += 0.25) {
      const times = Array.from({ length: seconds * 40 }, (_, tick) => 100 + start + tick / 40);
      const rate = rateOf(times.map((time) => [time, burst * Math.floor(time / period)]));
      assert.ok(Math.abs(rate / (burst / period) - 1) < 0.02, `${rate} from ${start} s for ${seconds} s`);
    }
  }
});
