import assert from 'node:assert/strict';
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { scratchFolder, waitFor } from '../../deploy/services/local-process.js';

export const CLI = fileURLToPath(new URL('../../workers/cli/main.js', import.meta.url));

export interface CliOptions {
  /** Written to stdin, which is then closed. */
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  cwd?: string;
  /** Another build's entry point. */
  cli?: string;
}

export interface CliResult {
  /** Null if a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface RunningCli {
  child: ChildProcessWithoutNullStreams;
  /** What it has written so far. */
  output: { stdout: string; stderr: string };
  exited: Promise<CliResult>;
  /** The first JSON log line with this message. Rejects if the process ends first. */
  waitForLog(message: string): Promise<Record<string, unknown>>;
  stop(signal?: NodeJS.Signals): Promise<CliResult>;
}

export { waitFor };

/** A folder that is removed when the test file ends. */
export function temporaryFolder(): string {
  return scratchFolder('test');
}

export function parseJsonLines<T>(text: string): T[] {
  return text
    .split('\n')
    .slice(0, -1)
    .filter((line) => line.startsWith('{'))
    .map((line) => JSON.parse(line));
}

/** Starts the built CLI, without the developer's own URLSIEVE_* variables. */
export function startCli(args: string[], { input, env, cwd, cli = CLI }: CliOptions = {}): RunningCli {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('URLSIEVE_'));
  const child = spawn(process.execPath, [cli, ...args], {
    cwd,
    env: { ...Object.fromEntries(inherited), ...env },
  });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (chunk) => {
      output[stream] += chunk;
    });
  }
  // It may exit without reading its input.
  child.stdin.on('error', () => {});
  if (input !== undefined) child.stdin.end(input);

  let hasExited = false;
  const kill = (): boolean => child.kill('SIGKILL');
  process.setMaxListeners(0).once('exit', kill);
  const exited = new Promise<CliResult>((resolve) => {
    child.on('close', (code) => {
      hasExited = true;
      process.off('exit', kill);
      resolve({ code, ...output });
    });
  });
  return {
    child,
    output,
    exited,
    async waitForLog(message) {
      const find = (): Record<string, unknown> | undefined =>
        parseJsonLines<Record<string, unknown>>(output.stderr).find((line) => line.message === message);
      await waitFor(`the log line "${message}"`, () => hasExited || find());
      return find() ?? assert.fail(`exited before logging "${message}":\n${output.stderr}`);
    },
    stop(signal = 'SIGTERM') {
      child.kill(signal);
      return exited;
    },
  };
}

export function runCli(args: string[], options: CliOptions = {}): Promise<CliResult> {
  return startCli(args, { input: '', ...options }).exited;
}
