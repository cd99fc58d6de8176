import type { EngineName } from '../model.js';
import { largestJob } from '../scorer.js';
import { InferenceThread, type ThreadOptions, type ThreadSetup } from './thread.js';

export interface PoolOptions extends Partial<ThreadOptions> {
  threads: number;
  onRestart?: (cause: Error) => void;
}

const DEFAULTS: ThreadOptions = { script: new URL('./inference-thread.js', import.meta.url), hangMs: 15_000 };
/** A smaller share costs more to send than a second thread saves. */
const SMALLEST_SHARE = 256;
const ATTEMPTS = 3;

/** Shares work among inference threads, and replaces those that crash or hang. */
export class ThreadPool {
  readonly #threads: InferenceThread[];
  #isClosed = false;

  private constructor(
    first: InferenceThread,
    readonly setup: ThreadSetup & { engine: EngineName },
    readonly options: PoolOptions & ThreadOptions,
  ) {
    this.#threads = [first];
    while (this.#threads.length < options.threads) this.#threads.push(this.#startThread());
  }

  /** The first thread chooses the engine for all, so scores do not depend on the thread. */
  static async start(setup: ThreadSetup, poolOptions: PoolOptions): Promise<ThreadPool> {
    const options = { ...DEFAULTS, ...poolOptions };
    const first = new InferenceThread(setup, options);
    return new ThreadPool(first, { ...setup, engine: await first.ready }, options);
  }

  async score(views: readonly string[]): Promise<Float32Array> {
    const size = Math.min(
      largestJob(this.setup.bundle.manifest),
      Math.max(SMALLEST_SHARE, Math.ceil(views.length / this.#threads.length)),
    );
    if (views.length <= size) return views.length === 0 ? new Float32Array() : this.#run(views);
    const starts = Array.from({ length: Math.ceil(views.length / size) }, (_, job) => job * size);
    const parts = await Promise.all(starts.map((start) => this.#run(views.slice(start, start + size))));
    const rowWidth = parts[0].length / size;
    const rows = new Float32Array(views.length * rowWidth);
    for (const [job, part] of parts.entries()) rows.set(part, starts[job] * rowWidth);
    return rows;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#threads.map((thread) => thread.close()));
  }

  async #run(views: readonly string[]): Promise<Float32Array> {
    for (let attempt = 1; ; attempt++) {
      const thread = this.#threads.reduce((idlest, other) =>
        other.backlog < idlest.backlog ? other : idlest,
      );
      try {
        return await thread.score(views);
      } catch (error) {
        const cause = error as Error;
        if (this.#isClosed) throw cause;
        this.#replace(thread, cause);
        if (attempt === ATTEMPTS + this.#threads.length - 1) {
          throw new Error(`inference failed ${attempt} times in a row: ${cause.message}`, { cause });
        }
      }
    }
  }

  #replace(thread: InferenceThread, cause: Error): void {
    const index = this.#threads.indexOf(thread);
    if (index < 0) return;
    this.#threads[index] = this.#startThread();
    this.options.onRestart?.(cause);
  }

  #startThread(): InferenceThread {
    const thread = new InferenceThread(this.setup, this.options);
    // A failure to start reaches whoever gives the thread a job.
    thread.ready.catch(() => {});
    return thread;
  }
}
