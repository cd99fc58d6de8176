export interface WeightedScore {
  score: number;
  weight: number;
}

export function totalWeight(rows: readonly { weight: number }[]): number {
  return rows.reduce((sum, row) => sum + row.weight, 0);
}

/** The lowest score that at most `rate` of the benign weight exceeds. Only scores above it are flagged. */
export function thresholdAt(benign: readonly WeightedScore[], rate: number): number {
  let budget = rate * totalWeight(benign);
  for (const { score, weight } of benign.toSorted((a, b) => b.score - a.score)) {
    budget -= weight;
    if (budget < -1e-9) return score;
  }
  return 0;
}

export function shareAbove(rows: readonly WeightedScore[], threshold: number): number {
  return totalWeight(rows.filter((row) => row.score > threshold)) / totalWeight(rows);
}
