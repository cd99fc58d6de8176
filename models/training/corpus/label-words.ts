import { LABELS, type Label } from './labelled-url.js';
import { findColumn } from './table.js';

/** Web spam is neither safe nor an attack, so such rows are left out. */
export const LEFT_OUT = 'spam';

const SYNONYMS: Record<Label, string[]> = {
  benign: ['good', 'legitimate', 'legit', 'safe', 'clean', 'normal', 'ham'],
  phishing: ['phish', 'phishy'],
  malware: ['malware_download'],
  defacement: ['defaced'],
  malicious: ['bad', 'unsafe'],
};

const WORDS = new Map<string, Label | typeof LEFT_OUT>([
  ...LABELS.flatMap((label) => [label, ...SYNONYMS[label]].map((word) => [word, label] as const)),
  [LEFT_OUT, LEFT_OUT],
]);

const LABEL_NAMES = ['label', 'labels', 'type', 'class', 'status', 'result', 'verdict', 'category', 'target'];

const ONE = /^(1(\.0+)?|true|yes)$/;
const NOT_ONE = /^((0|-1)(\.0+)?|false|no)$/;

export function isLabel(cell: string): boolean {
  const word = cell.toLowerCase();
  return WORDS.has(word) || ONE.test(word) || NOT_ONE.test(word);
}

/** The position of the column that holds labels, or -1. */
export function labelColumn(names: readonly string[]): number {
  const at = findColumn(names, LABEL_NAMES);
  return at >= 0 ? at : names.findIndex((name) => labelNamedBy(name) !== undefined);
}

/** What a 1 means in a column with this name, such as `isphishing`. */
export function labelNamedBy(column: string): Label | undefined {
  const label = WORDS.get(column.replace(/^is/, ''));
  return label === LEFT_OUT ? undefined : label;
}

export function parseLabel(cell: string, oneMeans: Label | undefined): Label | typeof LEFT_OUT {
  const word = cell.toLowerCase();
  const label = WORDS.get(word);
  if (label !== undefined) return label;
  if (!isLabel(word)) {
    throw new Error(`unknown label ${JSON.stringify(cell)}; expected ${LABELS.join(', ')}, good or bad`);
  }
  if (oneMeans === undefined) {
    throw new Error(
      `the label ${JSON.stringify(cell)} is ambiguous, as data sets use 1 for either class; ` +
        'pass --one-means malicious or --one-means benign',
    );
  }
  if (ONE.test(word)) return oneMeans;
  return oneMeans === 'benign' ? 'malicious' : 'benign';
}
