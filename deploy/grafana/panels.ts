/** What the dashboard shows. It reads the raw series, so it works without the recording rules. */

export interface PanelPlan {
  title: string;
  description: string;
  unit: string;
  /** PromQL by legend. */
  queries: Record<string, string>;
  /** Makes it a single figure, which turns amber and then red at these values. */
  limits?: [warning: number, critical: number];
  isStacked?: boolean;
}

const JOB = 'job=~"$job"';

function rate(metric: string, filter?: string, window = '$__rate_interval'): string {
  return `rate(urlsieve_${metric}{${filter ? `${JOB}, ${filter}` : JOB}}[${window}])`;
}

function quantile(q: number, histogram: string, by = 'le'): string {
  return `histogram_quantile(${q}, sum by (${by}) (${rate(`${histogram}_bucket`)}))`;
}

function percentiles(histogram: string): Record<string, string> {
  return { p50: quantile(0.5, histogram), p99: quantile(0.99, histogram) };
}

function shareAbove(histogram: string, bound: string, window?: string): string {
  const below = rate(`${histogram}_bucket`, `le=~"${bound}"`, window);
  return `(1 - sum(${below}) / sum(${rate(`${histogram}_count`, undefined, window)}))`;
}

function burn(window: string): string {
  return `${shareAbove('detection_latency_seconds', '5|5.0', window)} / 0.01`;
}

const DETECTION = 'From the time that a record carries to its verdict, so log shipping is included.';
const BURN = 'The objective is 99% of verdicts within 5 s. Above 1, the budget will not last its period.';

export const ROWS: Record<string, PanelPlan[]> = {
  'Detection latency': [
    {
      title: 'p50',
      description: DETECTION,
      unit: 's',
      queries: { p50: quantile(0.5, 'detection_latency_seconds') },
      limits: [1, 5],
    },
    {
      title: 'p99',
      description: DETECTION,
      unit: 's',
      queries: { p99: quantile(0.99, 'detection_latency_seconds') },
      limits: [2.5, 5],
    },
    {
      title: 'SLO burn, 1 h',
      description: BURN,
      unit: 'none',
      queries: { burn: burn('1h') },
      limits: [1, 14.4],
    },
    {
      title: 'Detection latency',
      description: DETECTION,
      unit: 's',
      queries: percentiles('detection_latency_seconds'),
    },
    {
      title: 'SLO burn',
      description: BURN,
      unit: 'none',
      queries: { '5 min': burn('5m'), '1 h': burn('1h'), '6 h': burn('6h') },
    },
    {
      title: 'Time in the worker',
      description:
        'From fetch to acknowledged output. If this is low and detection is slow, look at lag or upstream.',
      unit: 's',
      queries: percentiles('processing_seconds'),
    },
  ],
  Traffic: [
    {
      title: 'Throughput',
      description: 'Records labelled each second, by format.',
      unit: 'cps',
      queries: { '{{format}}': `sum by (format) (${rate('events_total')})` },
      isStacked: true,
    },
    {
      title: 'Consumer lag',
      description: 'Records not yet handled, in the partitions that a worker holds.',
      unit: 'short',
      queries: { '{{topic}}': `sum by (topic) (max by (topic, partition) (urlsieve_consumer_lag{${JOB}}))` },
    },
    {
      title: 'Verdict mix',
      description: 'The share of events with each verdict other than benign.',
      unit: 'percentunit',
      queries: {
        '{{verdict}}': `sum by (verdict) (${rate('events_total', 'verdict!="benign"')}) / scalar(sum(${rate('events_total')}))`,
      },
      isStacked: true,
    },
  ],
  'Cache and batches': [
    {
      title: 'Cache hits',
      description: 'Of the lookups that reach each layer.',
      unit: 'percentunit',
      queries: {
        '{{layer}}': `sum by (layer) (${rate('cache_lookups_total', 'result="hit"')}) / sum by (layer) (${rate('cache_lookups_total')})`,
      },
    },
    {
      title: 'Batch size',
      description: 'URLs in each call to the model. It grows under load.',
      unit: 'short',
      queries: percentiles('batch_size'),
    },
    {
      title: 'Stages, p99',
      description: 'The time that a batch spends in each stage.',
      unit: 's',
      queries: { '{{stage}}': quantile(0.99, 'stage_seconds', 'le, stage') },
    },
  ],
  Errors: [
    {
      title: 'Dead letters',
      description: 'Records that could not be labelled, by cause.',
      unit: 'cps',
      queries: { '{{cause}}': `sum by (cause) (${rate('dead_letters_total')})` },
      isStacked: true,
    },
    {
      title: 'Faults ridden out',
      description: 'None of these loses an event, but each costs time.',
      unit: 'cps',
      queries: {
        retries: `sum(${rate('retries_total')}) or vector(0)`,
        'Redis errors': `sum(${rate('redis_errors_total')}) or vector(0)`,
        rebalances: `sum(${rate('rebalances_total')})`,
        'inference restarts': `sum(${rate('inference_restarts_total')})`,
      },
    },
    {
      title: 'HTTP answers',
      description: 'A relay lets traffic through unchecked when it gets 401, 429 or 5xx.',
      unit: 'reqps',
      queries: {
        '{{status}}': `sum by (status) (${rate('http_requests_total', 'route=~"/v1/classify.*"')})`,
      },
      isStacked: true,
    },
  ],
  Model: [
    {
      title: 'Score drift',
      description:
        'The share of URLs that score over 0.5. A lasting gap means new traffic, a campaign or a new bundle.',
      unit: 'percentunit',
      queries: { now: shareAbove('score', '0.5'), 'last day': shareAbove('score', '0.5', '1d') },
    },
    {
      title: 'Scores',
      description: 'The chance of not being benign.',
      unit: 'none',
      queries: percentiles('score'),
    },
    {
      title: 'Bundles in use',
      description: 'Processes by bundle and engine.',
      unit: 'none',
      queries: {
        '{{role}} {{version}} on {{engine}}': `count by (role, version, engine) (urlsieve_model_info{${JOB}})`,
      },
      isStacked: true,
    },
  ],
};
