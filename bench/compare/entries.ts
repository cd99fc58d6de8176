import type { Architecture } from '../../models/training/architectures/architecture.js';
import { type HybridPart, hybrid } from '../../models/training/architectures/hybrid.js';
import { ARCHITECTURES } from '../../models/training/architectures/index.js';
import type { ArchitectureName } from '../../models/training/architectures/names.js';
import type { Preparation } from '../../models/training/preparation/prepare.js';

/** One row of the comparison. */
export interface Entry extends Preparation {
  name: string;
  architecture: Architecture;
  /** Training rows. Every cut is the start of one shuffled list. */
  rows: number;
  epochs?: number;
  /** Scores only one in this many of the held-out rows. */
  thinning?: number;
  /** The accuracy that its paper reports, on other data. */
  published?: string;
}

const USUAL_ROWS = 50_000;

function model(name: ArchitectureName, details: Partial<Entry> = {}): Entry {
  return { name, architecture: ARCHITECTURES[name], rows: USUAL_ROWS, ...details };
}

function without(part: HybridPart, words: string): Entry {
  return model('hybrid', { name: `hybrid without ${words}`, architecture: hybrid(part) });
}

export const MODELS: Entry[] = [
  model('hybrid', { name: 'hybrid, all rows', rows: Number.POSITIVE_INFINITY }),
  model('hybrid'),
  model('hybrid-paper', { published: '94.16' }),
  model('ann', { published: '94.86' }),
  model('cnn', { published: '94.75' }),
  model('rnn', { published: '92.15', epochs: 2 }),
  model('lstm', { published: '93.18', epochs: 2 }),
  model('hashing-mlp', { published: '96.4' }),
  model('logistic', { published: '91.3' }),
  model('rbf-svm', { published: '92.4' }),
  model('random-forest', { published: '93.6', rows: 25_000 }),
  model('tfidf-svm', { published: '93.5' }),
  model('char-cnn', { published: '95.5; 94.8' }),
  model('resnet18', { published: '73 (four classes)', rows: 6000, epochs: 1, thinning: 3 }),
  model('vgg19', { published: '34 (four classes)', rows: 2000, epochs: 1, thinning: 20 }),
  model('lexical-mlp'),
];

export const ABLATIONS: Entry[] = [
  model('hybrid'),
  without('cnn', 'the CNN'),
  without('biLstm', 'the BiLSTM'),
  without('attention', 'attention'),
  without('hashedBranch', 'the hashed branch'),
  model('hybrid', { name: 'hybrid with SMOTE', smote: true }),
  model('hybrid', { name: 'hybrid with SMOTE and filtering', smote: true, isolationForest: true }),
];
