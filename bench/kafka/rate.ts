/**
 * How fast a running total grows: the slope of the line that best fits its readings. A worker may write
 * seconds of work in one burst, so the first and last readings alone can be out by a whole burst.
 */
export function rateOf(readings: readonly [time: number, total: number][]): number {
  const meanTime = readings.reduce((sum, [time]) => sum + time, 0) / readings.length;
  let covariance = 0;
  let variance = 0;
  for (const [time, total] of readings) {
    covariance += (time - meanTime) * total;
    variance += (time - meanTime) ** 2;
  }
  return covariance / variance;
}
