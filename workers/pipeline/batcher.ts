import { type PipelineMeter, secondsSince } from './meters.js';
import { copyRow } from './rows.js';

export interface BatchLimits {
  maxSize: number;
  /** How long a part-filled batch may grow while every lane is busy. */
  maxWaitMs: number;
  /** How many batches the scorer works on at once. As many again may be handed over early. */
  lanes: number;
}

class Batch {
  readonly views: string[] = [];
  readonly openedAt = performance.now();
  rows: Float32Array = new Float32Array(0);
  isOverdue = false;
  settle!: (outcome: Promise<void>) => void;
  readonly done = new Promise<void>((resolve) => {
    this.settle = resolve;
  });
}

interface Seat {
  batch: Batch;
  row: number;
}

/**
 * Gathers the views of overlapping calls into batches, scoring each distinct view once. A batch
 * leaves at once if a lane is free, so it grows only under load. The queue holds nothing but the
 * views of callers that are waiting, and each of those bounds its own work.
 */
export class Batcher {
  readonly #seats = new Map<string, Seat>();
  /** Oldest first. Only the last can have room. */
  readonly #queue: Batch[] = [];
  #running = 0;
  #deadline: NodeJS.Timeout | undefined;

  constructor(
    private readonly scoreBatch: (views: readonly string[]) => Promise<Float32Array>,
    private readonly width: number,
    private readonly limits: BatchLimits,
    private readonly meter: PipelineMeter,
  ) {}

  async score(views: readonly string[]): Promise<Float32Array> {
    const seatedBefore = this.#seats.size;
    const batches = new Set<Batch>();
    let latest: Batch | undefined;
    const seats = views.map((view) => {
      const seat = this.#seats.get(view) ?? this.#seat(view);
      if (seat.batch !== latest) batches.add(seat.batch);
      latest = seat.batch;
      return seat;
    });
    const newlySeated = this.#seats.size - seatedBefore;
    this.meter.cacheLookups('in_flight', views.length - newlySeated, newlySeated);
    this.#dispatch();

    await Promise.all(Array.from(batches, ({ done }) => done));
    const rows = new Float32Array(views.length * this.width);
    for (let position = 0; position < seats.length; position++) {
      copyRow(seats[position].batch.rows, seats[position].row, rows, position, this.width);
    }
    return rows;
  }

  #seat(view: string): Seat {
    let batch = this.#queue.at(-1);
    if (batch === undefined || batch.views.length === this.limits.maxSize) {
      batch = new Batch();
      this.#queue.push(batch);
    }
    const seat = { batch, row: batch.views.push(view) - 1 };
    this.#seats.set(view, seat);
    return seat;
  }

  #dispatch(): void {
    const { lanes, maxSize, maxWaitMs } = this.limits;
    while (this.#queue.length > 0 && this.#running < 2 * lanes) {
      const [batch] = this.#queue;
      if (this.#running >= lanes && batch.views.length < maxSize && !batch.isOverdue) {
        this.#deadline ??= setTimeout(
          () => {
            batch.isOverdue = true;
            this.#dispatch();
          },
          Math.max(0, maxWaitMs - (performance.now() - batch.openedAt)),
        );
        return;
      }
      clearTimeout(this.#deadline);
      this.#deadline = undefined;
      this.#queue.shift();
      batch.settle(this.#run(batch));
    }
  }

  async #run(batch: Batch): Promise<void> {
    this.meter.stage('queue', secondsSince(batch.openedAt));
    this.#running++;
    try {
      batch.rows = await this.scoreBatch(batch.views);
    } finally {
      this.#running--;
      if (this.#seats.size === batch.views.length) this.#seats.clear();
      else for (const view of batch.views) this.#seats.delete(view);
      this.#dispatch();
    }
  }
}
