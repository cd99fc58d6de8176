const BUSY = 0;
const EXITING = 1;
/** Longer than any job takes. */
const EXIT_PATIENCE_MS = 5000;

const guarded = new Set<BusyFlag>();

function waitForThreads(): void {
  for (const { cells } of guarded) Atomics.store(cells, EXITING, 1);
  for (const { cells } of guarded) {
    // A thread that hangs in native code never ends, and Node would wait for it for ever.
    if (Atomics.wait(cells, BUSY, 1, EXIT_PATIENCE_MS) === 'timed-out') process.kill(process.pid, 'SIGKILL');
  }
}

/** Keeps the process from exiting while a thread is inside an engine, where that would abort it. */
export class BusyFlag {
  /** `cells` are shared by the thread and its owner. */
  constructor(readonly cells = new Int32Array(new SharedArrayBuffer(8))) {}

  /** On the thread. Skips the work if the process is exiting. */
  async during(work: () => Promise<void>): Promise<void> {
    Atomics.store(this.cells, BUSY, 1);
    try {
      if (Atomics.load(this.cells, EXITING) === 0) await work();
    } finally {
      Atomics.store(this.cells, BUSY, 0);
      Atomics.notify(this.cells, BUSY);
    }
  }

  /** On the thread's owner, which calls the result once the thread has ended. */
  guardExit(): () => void {
    if (guarded.size === 0) process.on('exit', waitForThreads);
    guarded.add(this);
    return () => {
      guarded.delete(this);
      if (guarded.size === 0) process.off('exit', waitForThreads);
    };
  }
}
