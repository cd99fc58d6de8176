import { labelColumn } from './label-words.js';
import { columnName, findColumn, type Layout, Table } from './table.js';

interface Columns {
  rank: number;
  host: number;
}

const HOST_NAMES = ['host', 'domain'];
const HOST = /^[\w-]+(\.[\w-]+)+$/;

/** Tells a popularity list from a labelled file. */
export async function isTopHostsFile(path: string): Promise<boolean> {
  return findLayout(await Table.open(path)) !== null;
}

/** Reads each host's rank from `rank` and `host` columns, or from Tranco's list, which has no header. */
export async function readTopHosts(path: string): Promise<Map<string, number>> {
  return topHostsOf(await Table.open(path));
}

export function topHostsOf(table: Table): Map<string, number> {
  const layout = findLayout(table);
  if (layout === null)
    throw new Error(`${table.path} is not a list of top hosts: expected "rank" and "host" columns`);
  const ranks = new Map<string, number>();
  table.forEachRow(layout, (cells) => {
    const rank = cells[layout.columns.rank]?.trim() ?? '';
    const host = cells[layout.columns.host]?.trim().toLowerCase() ?? '';
    if (columnName(rank) === 'rank') return;
    if (!/^[1-9]\d*(\.0)?$/.test(rank) || host === '') {
      throw new Error(`expected a rank and a host, not ${JSON.stringify(cells.join(layout.delimiter))}`);
    }
    if (!ranks.has(host)) ranks.set(host, Number(rank));
  });
  return ranks;
}

function findLayout(table: Table): Layout<Columns> | null {
  const named = table.find((cells) => {
    const names = cells.map(columnName);
    const columns = {
      rank: names.indexOf('rank'),
      host: findColumn(names, HOST_NAMES),
    };
    return columns.rank >= 0 && columns.host >= 0 && labelColumn(names) < 0 ? columns : null;
  });
  if (named !== null) return named;
  const ranked = (rank: string): Layout<Columns> | null =>
    table.find((cells) =>
      cells.length === 2 && cells[0] === rank && HOST.test(cells[1]) ? { rank: 0, host: 1 } : null,
    );
  // A first row of `1,example.com` could be a label and a URL; a 2 on the next row settles it.
  const first = ranked('1');
  return first !== null && ranked('2')?.line === first.line + 1 ? first : null;
}
