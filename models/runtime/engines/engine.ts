import type { Batch } from '../layers.js';
import type { EngineName } from '../model.js';

/** Runs a bundle's network. Calls block the thread, so engines live on inference threads. */
export interface Engine {
  readonly name: EngineName;
  /** The most URLs that one run should get. */
  readonly batchSize: number;
  /** The logits of each URL, end to end. */
  run(batch: Batch): Promise<Float32Array>;
}
