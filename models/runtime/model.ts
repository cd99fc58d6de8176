import type { Reason, Verdict } from '../../schemas/events.js';
import type { Target } from '../url/target.js';

export const ENGINES = ['auto', 'cpu', 'cuda', 'webgpu', 'tensorflow'] as const;
export type EngineChoice = (typeof ENGINES)[number];
export type EngineName = Exclude<EngineChoice, 'auto'>;

export interface ModelOptions {
  /** A bundle's folder, or several for an ensemble; the shipped bundle if absent. */
  dir?: string | readonly string[];
  engine: EngineChoice;
  /** Inference threads, each with its own engine. */
  threads?: number;
  /** Lets the hashed branch clear plainly benign URLs without the recurrent layers. Default true. */
  earlyExit?: boolean;
  /** Told each time a crashed or hung inference thread is replaced. */
  onRestart?: (cause: Error) => void;
}

/** One URL's result: a probability for each class, benign first, then values that `explain` reads. */
export type ScoreRow = Float32Array;

/** A loaded bundle that scores off the event loop. */
export interface Model {
  readonly version: string;
  /** Covers everything that decides a row, so equal digests and views mean equal rows. */
  readonly digest: string;
  readonly classes: readonly string[];
  readonly engine: EngineName;
  readonly threads: number;
  /** The length of a `ScoreRow`. */
  readonly rowWidth: number;
  /** Everything that the model sees of a URL, as a bounded ASCII string. */
  view(target: Target): string;
  /**
   * Scores views of any lengths and returns their rows end to end, in order. Calls may overlap.
   * A thread that crashes or hangs is replaced and its work repeated; a rejection is final.
   */
  score(views: readonly string[]): Promise<Float32Array>;
  /** Applies the bundle's thresholds to the chance of not being benign, `1 - row[0]`. */
  verdict(score: number, hostOnly: boolean): Verdict;
  /** Whether training saw the URL's registrable domain as benign. */
  knows(target: Target): boolean;
  /** The model's reasons for a flagged URL. Cheap: it does not score again. */
  explain(target: Target, row: ScoreRow): Reason[];
  close(): Promise<void>;
}
