import { readFile } from 'node:fs/promises';
import { gunzipSync } from 'node:zlib';
import { type Options, parse } from 'csv-parse/sync';

const DELIMITERS = ['\t', ',', ';', '|'];
/** How far down a header may be, below titles and blank lines. */
const OPENING_LINES = 30;
const OPENING_BYTES = 1 << 16;

/** Where a table starts in its file, and what its first row said about it. */
export interface Layout<Columns> {
  columns: Columns;
  delimiter: string;
  line: number;
}

/** A CSV or TSV file, gzipped or not, whose delimiter and first row are not known beforehand. */
export class Table {
  readonly path: string;
  readonly #bytes: Buffer;

  constructor(path: string, bytes: Buffer) {
    this.path = path;
    this.#bytes = bytes;
  }

  static async open(path: string): Promise<Table> {
    try {
      const bytes = await readFile(path);
      return new Table(path, bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes) : bytes);
    } catch (cause) {
      throw new Error(`cannot read ${path}: ${(cause as Error).message}`, { cause });
    }
  }

  /** The earliest of the opening rows that `recognise` accepts, under any delimiter. */
  find<Columns>(recognise: (cells: string[]) => Columns | null): Layout<Columns> | null {
    const opening = this.#bytes.subarray(0, OPENING_BYTES);
    const readings = DELIMITERS.map((delimiter) =>
      parse(opening, { ...dialect(delimiter), to: OPENING_LINES, skip_records_with_error: true }),
    );
    for (let row = 0; row < OPENING_LINES; row++) {
      for (const [at, delimiter] of DELIMITERS.entries()) {
        const cells = readings[at][row]?.map((cell) => cell.trim());
        const columns = cells === undefined ? null : recognise(cells);
        if (columns !== null) return { columns, delimiter, line: row + 1 };
      }
    }
    return null;
  }

  /** Visits each row that is not blank, from the layout's own. What `visit` throws gains the file and line. */
  forEachRow({ delimiter, line: first }: Layout<unknown>, visit: (cells: string[]) => void): void {
    let line = first;
    try {
      for (const cells of parse(this.#bytes, { ...dialect(delimiter), from_line: first })) {
        if (cells.some((cell) => cell.trim() !== '')) visit(cells);
        line++;
        for (const cell of cells) if (cell.includes('\n')) line += cell.split('\n').length - 1;
      }
    } catch (cause) {
      const place = (cause as { lines?: number }).lines ?? line;
      throw new Error(`${this.path}, line ${place}: ${(cause as Error).message}`, { cause });
    }
  }
}

function dialect(delimiter: string): Options {
  // Relaxed quotes, because URLs hold them and most TSV writers quote nothing.
  return {
    delimiter,
    bom: true,
    relax_quotes: true,
    relax_column_count: true,
    record_delimiter: ['\r\n', '\n', '\r'],
  };
}

/** A header cell without its letter case, spaces or punctuation. */
export function columnName(cell: string): string {
  return cell.toLowerCase().replace(/[^a-z0-9]/g, '');
}

/** The position of the first of `wanted` that is among `names`, or -1. */
export function findColumn(names: readonly string[], wanted: readonly string[]): number {
  return wanted.map((name) => names.indexOf(name)).find((at) => at >= 0) ?? -1;
}
