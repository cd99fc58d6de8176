import * as Plot from '@observablehq/plot';
import { render } from '../models/training/evaluation/report/charts.js';
import { figure } from './report.js';

type Bar = [name: string, value: number];

export function barChart(title: string, bars: Bar[]): string {
  const place = { y: ([name]: Bar) => name, x: ([, value]: Bar) => value };
  const fill = ([name]: Bar): string => (name.startsWith('urlsieve') ? '#0072b2' : '#94a3b8');
  return render(title, {
    width: 640,
    height: 60 + 32 * bars.length,
    marginTop: 10,
    marginLeft: 230,
    marginRight: 64,
    x: { label: title, grid: true, ticks: 5 },
    y: { domain: bars.map(([name]) => name), label: null, tickSize: 0 },
    marks: [
      Plot.barX(bars, { ...place, fill }),
      Plot.text(bars, { ...place, text: ([, value]: Bar) => figure(value), textAnchor: 'start', dx: 6 }),
    ],
  });
}
