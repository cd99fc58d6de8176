/** Turns `count` logits at `offset` into probabilities, in place. */
export function softmax(values: Float32Array, offset: number, count: number): void {
  const end = offset + count;
  let largest = Number.NEGATIVE_INFINITY;
  for (let index = offset; index < end; index++) largest = Math.max(largest, values[index]);
  let sum = 0;
  for (let index = offset; index < end; index++) {
    values[index] = Math.exp(values[index] - largest);
    sum += values[index];
  }
  for (let index = offset; index < end; index++) values[index] /= sum;
}

/**
 * Turns logits, benign first, into the shares of the bad classes among themselves, in place.
 * Returns the log-odds of not being benign.
 */
export function splitOdds(values: Float32Array, offset: number, count: number): number {
  let likeliest = offset + 1;
  for (let index = offset + 2; index < offset + count; index++)
    if (values[index] > values[likeliest]) likeliest = index;
  const lead = values[likeliest] - values[offset];
  softmax(values, offset + 1, count - 1);
  return lead - Math.log(values[likeliest]);
}
