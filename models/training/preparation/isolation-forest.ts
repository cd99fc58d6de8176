import type { Random } from '../random.js';

const TREES = 100;
const ROWS_A_TREE = 256;
const EULER_GAMMA = 0.5772156649;

/** A leaf is the depth that a row in it is credited with. */
type Tree = number | { feature: number; threshold: number; below: Tree; above: Tree };

/** The mean depth at which a search of this many rows would end. */
function expectedDepth(rows: number): number {
  return rows <= 2 ? Math.max(0, rows - 1) : 2 * (Math.log(rows - 1) + EULER_GAMMA) - (2 * (rows - 1)) / rows;
}

function grow(rows: readonly Float32Array[], depth: number, random: Random): Tree {
  if (rows.length <= 1 || depth >= Math.log2(ROWS_A_TREE)) return depth + expectedDepth(rows.length);
  const feature = random.below(rows[0].length);
  const values = rows.map((row) => row[feature]);
  const least = Math.min(...values);
  const threshold = least + random.next() * (Math.max(...values) - least);
  const side = (isAbove: boolean): Tree =>
    grow(
      rows.filter((row) => row[feature] > threshold === isAbove),
      depth + 1,
      random,
    );
  return { feature, threshold, below: side(false), above: side(true) };
}

/** From 0 to 1, and higher for rows that few random cuts part from the rest. */
export function anomalyScores(rows: readonly Float32Array[], random: Random): number[] {
  const size = Math.min(ROWS_A_TREE, rows.length);
  const trees = Array.from({ length: TREES }, () =>
    grow(
      Array.from({ length: size }, () => random.pick(rows)),
      0,
      random,
    ),
  );
  return rows.map((row) => {
    let depths = 0;
    for (let node of trees) {
      while (typeof node !== 'number') node = row[node.feature] > node.threshold ? node.above : node.below;
      depths += node;
    }
    return 2 ** (-depths / TREES / expectedDepth(size));
  });
}
