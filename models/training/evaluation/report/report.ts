import type { EpochRecord } from '../../../runtime/manifest.js';
import type { Evaluation } from '../evaluation.js';

/** What `report.json` holds. Shares run from 0 to 1. It names no URL or host. */
export interface Report extends Evaluation {
  formatVersion: 1;
  model: { version: string; digest: string; classes: readonly string[] };
  /** Without their folders. */
  files: string[];
  rows: { scored: number; outsideDates: number; inTrainingFiles: number; unusable: number };
  resamples: number;
  /** The bundle's figures from each epoch of training. */
  history: EpochRecord[];
}
