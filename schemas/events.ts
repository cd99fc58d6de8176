/** The events that urlsieve emits. JSON and Avro carry the same fields. */

export type Verdict = 'benign' | 'suspicious' | 'malicious';

/** Something about a flagged URL that an analyst can check. */
export interface Reason {
  code: string;
  message: string;
  /** The characters of `url` that the reason is about, end exclusive; null if it has no place. */
  start: number | null;
  end: number | null;
}

export interface UrlVerdict {
  /** As logged, with any password masked. */
  original: string;
  /** What a browser would reach, after unwrapping. */
  url: string;
  host: string;
  host_only: boolean;
  verdict: Verdict;
  label: string;
  /** The calibrated chance of not being benign. */
  score: number;
  scores: Record<string, number>;
  decided_by: 'model' | 'allowlist' | 'denylist';
  reasons: Reason[];
}

export interface Source {
  kind: string;
  format: string;
  topic: string | null;
  partition: number | null;
  offset: string | null;
}

/** The fields that a SIEM joins on. */
export interface Context {
  client_ip: string | null;
  user: string | null;
  message_id: string | null;
}

export interface LabelledEvent {
  /** The same on redelivery; distinct for distinct records. */
  id: string;
  event_time: number | null;
  labeled_at: number;
  source: Source;
  context: Context;
  verdict: Verdict | 'no_url';
  label: string | null;
  score: number | null;
  urls: UrlVerdict[];
  model: string;
}
