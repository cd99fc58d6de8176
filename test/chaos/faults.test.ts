import { test } from 'node:test';
import { describeOutcome, runFaults } from './run-faults.js';
import { SHORT_PLAN } from './short-plan.js';

test('no event is lost through a dozen faults on three brokers', async (t) => {
  const events = await runFaults(SHORT_PLAN, (outcome) => t.diagnostic(describeOutcome(outcome)));
  t.diagnostic(`${events} events`);
});
