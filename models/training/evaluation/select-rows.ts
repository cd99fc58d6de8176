import { type LabelOptions, readLabelledFile } from '../corpus/labelled-file.js';
import type { LabelledUrl } from '../corpus/labelled-url.js';
import { isTopHostsFile } from '../corpus/top-hosts.js';

export interface SelectOptions extends LabelOptions {
  data: readonly string[];
  /** Training files, whose URLs would flatter the model. */
  exclude?: readonly string[];
  /** ISO dates, inclusive. They apply to bad rows only: attacks age fast, and benign rows are often undated. */
  since?: string;
  until?: string;
}

export interface Selection {
  rows: LabelledUrl[];
  outsideDates: number;
  inTrainingFiles: number;
}

export async function selectRows(options: SelectOptions): Promise<Selection> {
  const { since = '', until = '9999' } = options;
  const hasDates = options.since !== undefined || options.until !== undefined;
  const files: LabelledUrl[][] = [];
  for await (const rows of readEach(options.data, options)) files.push(rows);
  const read = files.flat();
  const dated = read.filter(
    ({ label, firstSeen }) =>
      !hasDates || label === 'benign' || (firstSeen !== '' && firstSeen >= since && firstSeen <= until),
  );

  const unused = new Set(dated.map(({ url }) => spellingFree(url)));
  for await (const rows of readEach(options.exclude ?? [], options)) {
    for (const { url } of rows) unused.delete(spellingFree(url));
  }
  const rows = dated.filter(({ url }) => unused.has(spellingFree(url)));
  return { rows, outsideDates: read.length - dated.length, inTrainingFiles: dated.length - rows.length };
}

/** A glob over a data folder brings the list of top hosts along. */
async function* readEach(paths: readonly string[], options: LabelOptions): AsyncGenerator<LabelledUrl[]> {
  for (const path of paths) if (!(await isTopHostsFile(path))) yield readLabelledFile(path, options);
}

function spellingFree(url: string): string {
  return url.toLowerCase().replace(/^([a-z]+:\/\/)?(www\.)?|\/$/g, '');
}
