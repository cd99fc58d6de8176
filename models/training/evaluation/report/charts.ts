/** Charts as SVG text that stands alone or goes inside a page. */
import * as Plot from '@observablehq/plot';
import { parseHTML } from 'linkedom';

/** Okabe and Ito's colours, which colour-blind readers can tell apart. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];
const FRAME = { width: 520, height: 350, marginTop: 34, marginRight: 24, marginBottom: 44, marginLeft: 62 };
const LEGEND_CHARACTER_WIDTH = 6.6;

export interface Series {
  name: string;
  points: [x: number, y: number][];
}

export interface LineChart {
  /** Read out in place of the picture. */
  title: string;
  series: Series[];
  x: Plot.ScaleOptions;
  y: Plot.ScaleOptions;
  hasDots?: boolean;
  /** Draws y = x for reference. */
  hasDiagonal?: boolean;
}

export function lineChart({ title, series, x, y, hasDots, hasDiagonal }: LineChart): string {
  const lines = series.map(({ points }, at) => {
    const stroke = COLOURS[at % COLOURS.length];
    const dots = hasDots ? Plot.dot(points, { fill: stroke, r: 3.5 }) : null;
    return [Plot.line(points, { stroke, strokeWidth: 2 }), dots];
  });
  const diagonal = Plot.line([0, 1], {
    x: Plot.identity,
    y: Plot.identity,
    strokeOpacity: 0.4,
    strokeDasharray: '4',
  });
  return render(title, {
    grid: true,
    x,
    y,
    marks: [hasDiagonal ? diagonal : null, lines, legend(series.map(({ name }) => name))],
  });
}

/** Each row of `weights` is shown as shares of its own total. */
export function confusionChart(title: string, names: string[], weights: number[][]): string {
  const cells = weights.flatMap((row, actual) => {
    const total = row.reduce((sum, weight) => sum + weight, 0);
    return total === 0
      ? []
      : row.map((weight, at) => ({ x: names[at], y: names[actual], share: weight / total }));
  });
  type Cell = (typeof cells)[number];
  return render(title, {
    marginTop: 10,
    marginLeft: 104,
    x: { domain: names, label: 'Predicted', tickSize: 0 },
    y: { domain: names, label: 'Actual', tickSize: 0 },
    color: { type: 'sqrt', domain: [0, 1], range: ['#f1f5f9', '#075985'] },
    marks: [
      Plot.cell(cells, { x: 'x', y: 'y', fill: 'share', rx: 4 }),
      Plot.text(cells, {
        x: 'x',
        y: 'y',
        text: ({ share }: Cell) => `${(share * 100).toFixed(1)}%`,
        fill: { value: ({ share }: Cell) => (share > 0.45 ? '#fff' : '#0f172a'), scale: null },
      }),
    ],
  });
}

/** Plot's own legend is HTML beside the SVG, so it would be lost from an image file. */
function legend(names: string[]): Plot.Markish {
  return names.map((name, at) =>
    Plot.text([`● ${name}`], {
      frameAnchor: 'top-left',
      dx: (names.slice(0, at).join('').length + at * 4) * LEGEND_CHARACTER_WIDTH,
      dy: -26,
      fill: COLOURS[at % COLOURS.length],
    }),
  );
}

export function render(title: string, options: Plot.PlotOptions): string {
  const axis = { labelAnchor: 'center', labelArrow: 'none' } as const;
  const svg = Plot.plot({
    ...FRAME,
    ...options,
    x: { ...axis, ...options.x },
    y: { ...axis, ...options.y },
    ariaLabel: title,
    document: parseHTML('<html></html>').document,
  });
  svg.setAttribute('xmlns', 'http://www.w3.org/2000/svg');
  svg.setAttribute('role', 'img');
  svg.setAttribute('font-size', '12');
  return svg.outerHTML;
}
