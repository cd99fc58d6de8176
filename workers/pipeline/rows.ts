/** Copies one score row between arrays of rows. A loop beats `set(subarray())`, which allocates. */
export function copyRow(
  from: Float32Array,
  fromRow: number,
  to: Float32Array,
  toRow: number,
  width: number,
): void {
  for (let column = 0; column < width; column++) to[toRow * width + column] = from[fromRow * width + column];
}

/** Fills the rows at `positions` with what `score` gives for the views there. */
export async function fillRows(
  rows: Float32Array,
  views: readonly string[],
  positions: readonly number[],
  score: (views: readonly string[]) => Promise<Float32Array>,
): Promise<Float32Array> {
  if (positions.length === 0) return rows;
  if (positions.length === views.length) return score(views);
  const scored = await score(positions.map((position) => views[position]));
  const width = rows.length / views.length;
  for (let row = 0; row < positions.length; row++) copyRow(scored, row, rows, positions[row], width);
  return rows;
}
