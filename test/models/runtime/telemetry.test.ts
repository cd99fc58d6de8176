import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { findProgram, run } from '../../../deploy/services/programs.js';
import { CLI, temporaryFolder } from '../../support/cli.js';

test('scoring opens no network socket and leaves no telemetry files', async () => {
  const home = temporaryFolder();
  const trace = join(temporaryFolder(), 'trace');
  const command = [process.execPath, CLI, 'check', '--engine', 'cpu', 'https://example.org/'];
  // The user's own environment must not be able to turn telemetry back on by accident.
  const env = { HOME: home, TMPDIR: home, ORT_DISABLE_TELEMETRY: '0' };
  await run(await findProgram('strace'), ['-f', '-o', trace, '-e', 'trace=socket,openat', ...command], {
    env,
  });
  const calls = readFileSync(trace, 'utf8');
  assert.match(calls, /libonnxruntime/);
  assert.doesNotMatch(calls, /AF_INET/);
  assert.deepEqual(readdirSync(home), []);
});
