/** Apart from the definitions, so that the command line can list them without loading any. */
export const ARCHITECTURE_NAMES = [
  'hybrid',
  'hybrid-paper',
  'ann',
  'cnn',
  'rnn',
  'lstm',
  'hashing-mlp',
  'logistic',
  'rbf-svm',
  'random-forest',
  'tfidf-svm',
  'char-cnn',
  'resnet18',
  'vgg19',
  'lexical-mlp',
] as const;

export type ArchitectureName = (typeof ARCHITECTURE_NAMES)[number];
