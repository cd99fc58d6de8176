/** For a few numbers a loop beats `set(subarray())`, which allocates. */
export function copy(
  source: Float32Array,
  from: number,
  target: Float32Array,
  to: number,
  count: number,
): void {
  for (let index = 0; index < count; index++) target[to + index] = source[from + index];
}
