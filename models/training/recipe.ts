import type { Thresholds } from '../runtime/manifest.js';

/** The training choices behind the shipped bundle. docs/model.md says what else was tried. */
export const RECIPE = {
  epochs: 2,
  batchSize: 256,
  learningRate: 4e-3,
  tableLearningRate: 0.1,
  tableRows: 2 ** 19,
  /** Bad rows count for less, since a false alarm costs more than a miss. */
  emphasis: { labels: { phishing: 0.3, malware: 0.6, defacement: 0.3, malicious: 0.3 }, naming: 0.3 },
  /** The share of text features dropped at random. */
  featureDropout: 0.25,
  /** The share of rows shown as if their site were unknown. */
  hideStanding: 0.25,
  /** How often a row also yields its site's front page, or its host alone. */
  benignRoots: 0.1,
  benignHosts: 0.15,
  badRoots: 0.05,
  badHosts: 0.12,
  /** The share of top hosts that an epoch shows. */
  topHosts: 0.7,
  /** How often a row also yields a made-up neighbour of each kind. */
  hardNegatives: 0.03,
  lookAlikes: 0.03,
  movedPhishing: 0.1,
  movedPaths: 0.3,
};

/** Well inside the promised 0.1% of URLs and 0.2% of hosts, because traffic drifts away from the corpus. */
export const BUDGETS: Thresholds = {
  url: { suspicious: 0.003, malicious: 0.0004 },
  host: { suspicious: 0.006, malicious: 0.0008 },
};
