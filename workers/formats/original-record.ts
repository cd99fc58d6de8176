import { maskPasswords } from '../../models/url/passwords.js';
import type { ReaderOptions } from './catalogue.js';
import { type Reading, RecordError } from './reading.js';

/** Adds the record's own text to its reading, if the options ask for that. */
export function withRecord(
  result: Reading | RecordError,
  { includeRecord }: ReaderOptions,
  text: () => string,
): Reading | RecordError {
  if (includeRecord && !(result instanceof RecordError)) result.record = maskPasswords(text());
  return result;
}
