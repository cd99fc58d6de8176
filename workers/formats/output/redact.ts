import { MASK } from '../../../models/url/passwords.js';
import type { LabelledEvent, Reason, UrlVerdict } from '../../../schemas/events.js';

const QUERY_OR_FRAGMENT = /[?#].*/s;

function withoutQuery(url: string): string {
  return url.replace(QUERY_OR_FRAGMENT, (tail) => tail[0] + MASK);
}

/** A reason's message may quote the characters that it is about. */
function redactReason(reason: Reason, queryAt: number): Reason {
  if (queryAt < 0 || (reason.end ?? 0) <= queryAt) return reason;
  return {
    code: reason.code,
    message: 'Rests on a part of the URL that was redacted',
    start: null,
    end: null,
  };
}

function redactUrl(verdict: UrlVerdict): UrlVerdict {
  // Some wrappers carry the inner URL's query in their own path.
  const wrappers = verdict.wrappers.map(({ name, url }) => ({ name, url: `${new URL(url).origin}/${MASK}` }));
  const queryAt = verdict.url.search(QUERY_OR_FRAGMENT);
  return {
    ...verdict,
    original: wrappers[0]?.url ?? withoutQuery(verdict.original),
    url: withoutQuery(verdict.url),
    reasons: verdict.reasons.map((reason) => redactReason(reason, queryAt)),
    wrappers,
  };
}

/** Masks queries and fragments, where tokens and addresses are. Verdicts were reached on the whole URL. */
export function redactQueries(event: LabelledEvent): LabelledEvent {
  return { ...event, urls: event.urls.map(redactUrl) };
}
