/** What the HTTP API answers. The server and the console both compile against these. */
import type { UrlVerdict, Verdict } from './events.js';

/** Stands in the place of text that is not a web URL, so that it cannot fail its neighbours. */
export interface NoUrlResult {
  verdict: 'no_url';
  error: { code: string; message: string };
}

export interface ClassifyReply {
  results: (UrlVerdict | NoUrlResult)[];
}

export type Scope = 'url' | 'host';

/** Who wrote something, and why. The name is as they typed it. */
export interface Remark {
  author: string;
  note: string;
  /** Milliseconds since the epoch. */
  at: number;
}

export interface Decision extends Remark {
  url: string;
  host: string;
  scope: Scope;
  label: string;
}

export interface ReviewItem {
  result: UrlVerdict;
  /** Sightings since this process started. */
  count: number;
  last_seen: number;
  appeal: Remark | null;
}

export interface ReviewReply {
  /** The head of the queue: appeals, then the most often seen. */
  pending: ReviewItem[];
  pending_total: number;
  /** The newest decisions. */
  decisions: Decision[];
  decisions_total: number;
  labels: readonly string[];
}

export interface ActivityPoint {
  events_per_second: number;
  flagged_per_second: number;
  p50_ms: number | null;
  p99_ms: number | null;
}

export interface FlaggedEvent {
  at: number;
  format: string;
  /** The user, client address or message id, whichever the record has first. */
  party: string | null;
  /** The event's worst URL. */
  result: UrlVerdict;
}

export interface ActivityReply {
  model: string;
  engine: string;
  /** The topic that is followed; null if only this server's own answers are counted. */
  topic: string | null;
  step_seconds: number;
  /** Oldest first. */
  series: ActivityPoint[];
  /** Events over the span of `series`. */
  verdicts: Record<Verdict | 'no_url', number>;
  /** Of this process's lookups since it started. */
  cache_hit_ratio: number | null;
  pending_reviews: number;
  /** Newest first. */
  flagged: FlaggedEvent[];
}
