import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const KEPT_OUTPUT_CHARACTERS = 16_000;

const cleanups = new Set<() => void>();

function runCleanups(): void {
  // Newest first: a process goes before the folder that it writes to.
  for (const cleanup of [...cleanups].reverse()) cleanup();
}

function atExit(cleanup: () => void): void {
  if (!process.listeners('exit').includes(runCleanups)) {
    process.on('exit', runCleanups);
    for (const signal of ['SIGINT', 'SIGTERM'] as const) {
      process.on(signal, () => process.listenerCount(signal) === 1 && process.exit(130));
    }
  }
  cleanups.add(cleanup);
}

/** A folder that is removed when this process exits. */
export function scratchFolder(purpose: string): string {
  const dir = mkdtempSync(join(tmpdir(), `urlsieve-${purpose}-`));
  atExit(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** Below the range that Linux gives to outgoing connections, so a server can stop and take its port again. */
export async function freePort(): Promise<number> {
  const port = 20_000 + Math.floor(Math.random() * 12_000);
  const server = createServer().listen(port, '127.0.0.1');
  try {
    await once(server, 'listening');
  } catch {
    return freePort();
  }
  await once(server.close(), 'close');
  return port;
}

/** Polls until `check` gives a truthy value, and returns it. A check that throws counts as not yet. */
export async function waitFor<T>(
  what: string,
  check: () => T | Promise<T>,
  timeoutMs = 120_000,
): Promise<Exclude<T, false | null | undefined>> {
  const deadline = Date.now() + timeoutMs;
  for (let pauseMs = 20; ; pauseMs = Math.min(pauseMs * 1.5, 250)) {
    let cause: unknown;
    try {
      const value = await check();
      if (value) return value as Exclude<T, false | null | undefined>;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Waited ${timeoutMs / 1000} s for ${what}`, { cause });
    await sleep(pauseMs);
  }
}

/** A child process that does not outlive this one. */
export class LocalProcess {
  readonly pid: number | undefined;
  /** The exit code, or null after a signal. */
  readonly exited: Promise<number | null>;
  /** The end of its stdout and stderr. */
  output = '';
  running = true;
  readonly #child: ChildProcess;

  constructor(
    readonly program: string,
    args: readonly string[],
    env: NodeJS.ProcessEnv = {},
  ) {
    // In its own process group, so that Ctrl-C reaches only the owner, which stops things in order.
    const child = spawn(program, args, {
      env: { ...process.env, ...env },
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: true,
    });
    const keep = (text: unknown): void => {
      this.output = (this.output + text).slice(-KEPT_OUTPUT_CHARACTERS);
    };
    child.stdout.on('data', keep);
    child.stderr.on('data', keep);
    child.on('error', keep);
    const kill = (): void => void child.kill('SIGKILL');
    atExit(kill);
    this.#child = child;
    this.pid = child.pid;
    this.exited = new Promise((resolve) =>
      child.on('close', (code) => {
        this.running = false;
        cleanups.delete(kill);
        resolve(code);
      }),
    );
  }

  /** Waits until `check` passes, and fails with the process's output if it exits first. */
  async ready(check: () => unknown): Promise<void> {
    const name = basename(this.program);
    await waitFor(`${name} to start`, async () => !this.running || (await check()));
    if (!this.running) throw new Error(`${name} exited while starting:\n${this.output}`);
  }

  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal);
  }

  stop(signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> {
    this.signal(signal);
    return this.exited;
  }
}
