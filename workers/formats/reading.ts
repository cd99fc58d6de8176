import type { Target } from '../../models/url/target.js';
import type { Context, Reason } from '../../schemas/events.js';

export interface Link {
  target: Target;
  /** What the record itself holds against the link, such as link text that names another site. */
  reasons?: Reason[];
}

/** What one record says. */
export interface Reading {
  kind: string;
  format: string;
  /** Milliseconds since the epoch. */
  eventTime: number | null;
  context: Context;
  links: Link[];
}

/** A record that cannot be labelled. Its message holds none of the record's text, so it may be logged. */
export class RecordError extends Error {
  constructor(
    /** One of a short, fixed set: it is a metric label. */
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export interface RecordReader {
  /** One result for each record, in order. It rejects only for a fault that is not a record's own. */
  readAll(records: readonly Buffer[]): Promise<(Reading | RecordError)[]>;
}
