import type { LabelledEvent, UrlVerdict, Verdict } from '../../schemas/events.js';
import type { ReadRecord } from './labeller.js';

const SEVERITY: Record<Verdict, number> = { benign: 0, suspicious: 1, malicious: 2 };

/** The verdict counts before the score, since lists and host-only thresholds can part the two. */
function worse(a: UrlVerdict, b: UrlVerdict): UrlVerdict {
  return (SEVERITY[b.verdict] - SEVERITY[a.verdict] || b.score - a.score) > 0 ? b : a;
}

export function eventOf(
  { id, topic, partition, offset, reading }: ReadRecord,
  urls: UrlVerdict[],
  model: string,
  labelledAt: number,
): LabelledEvent {
  const worst = urls.length === 0 ? undefined : urls.reduce(worse);
  const event: LabelledEvent = {
    id,
    event_time: reading.eventTime,
    labeled_at: labelledAt,
    source: { kind: reading.kind, format: reading.format, topic, partition, offset },
    context: reading.context,
    verdict: worst?.verdict ?? 'no_url',
    label: worst?.label ?? null,
    score: worst?.score ?? null,
    urls,
    model,
  };
  if (reading.record !== undefined) event.record = reading.record;
  return event;
}
