import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Bundle } from '../bundle.js';
import type { EngineChoice, EngineName } from '../model.js';
import { BusyFlag } from './busy-flag.js';

export interface ThreadSetup {
  bundle: Bundle;
  engine: EngineChoice;
  earlyExit: boolean;
}

export interface ThreadOptions {
  script: URL;
  /** How long one job may take before its thread counts as hung. */
  hangMs: number;
}

interface Reply {
  resolve(message: never): void;
  reject(cause: Error): void;
}

/** Starting a GPU engine compiles kernels. */
const START_PATIENCE = 10;
/** The watchdog counts ticks, not time, so a process that was frozen whole does not blame its threads. */
const TICKS = 10;
const CLOSE_MS = 2000;
/** As in Node 20. Node 24 would give each thread's short-lived objects 100 MB more. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 48 };

/** One inference thread. Once it fails, so does every job that it holds or is given. */
export class InferenceThread {
  /** The engine that the thread took. */
  readonly ready: Promise<EngineName>;
  readonly #worker: Worker;
  readonly #replies: Reply[] = [];
  readonly #watchdog: NodeJS.Timeout;
  #ticksLeft = TICKS * START_PATIENCE;
  #failure: Error | undefined;

  constructor(setup: ThreadSetup, { script, hangMs }: ThreadOptions) {
    const busy = new BusyFlag();
    this.#worker = new Worker(script, {
      workerData: { ...setup, cells: busy.cells },
      resourceLimits: RESOURCE_LIMITS,
    });
    this.#worker.once('exit', busy.guardExit());
    this.ready = this.#nextReply();
    this.#worker.on('message', (message) => {
      this.#ticksLeft = TICKS;
      this.#replies.shift()?.resolve(message as never);
    });
    this.#worker.on('error', (error) => this.#fail(error));
    this.#worker.on('exit', (code) => this.#fail(new Error(`an inference thread exited with code ${code}`)));
    this.#watchdog = setInterval(() => {
      if (this.backlog > 0 && this.#ticksLeft-- === 0) this.#fail(new Error('an inference thread hung'));
    }, hangMs / TICKS).unref();
  }

  get backlog(): number {
    return this.#replies.length;
  }

  score(views: readonly string[]): Promise<Float32Array> {
    if (this.#failure) return Promise.reject(this.#failure);
    // One string crosses as one copy, where an array would be cloned item by item.
    this.#worker.postMessage(views.join('\n'));
    return this.#nextReply();
  }

  /** Lets the thread finish its jobs: ending it inside native code can take the process down. */
  async close(): Promise<void> {
    if (this.#failure) return;
    this.#worker.postMessage(null);
    await Promise.race([once(this.#worker, 'exit'), sleep(CLOSE_MS, undefined, { ref: false })]);
    this.#fail(new Error('the model is closed'));
  }

  #nextReply<Message>(): Promise<Message> {
    return new Promise((resolve, reject) => this.#replies.push({ resolve, reject }));
  }

  #fail(cause: Error): void {
    if (this.#failure) return;
    this.#failure = cause;
    clearInterval(this.#watchdog);
    // Not awaited: a thread that hangs in native code never ends.
    void this.#worker.terminate();
    this.#worker.unref();
    for (const reply of this.#replies.splice(0)) reply.reject(cause);
  }
}
