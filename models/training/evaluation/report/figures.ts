import type { EpochRecord } from '../../../runtime/manifest.js';
import type { Curves } from '../curves.js';
import { confusionChart, type LineChart, lineChart, type Series } from './charts.js';
import type { Report } from './report.js';
import { roundPercent } from './tables.js';

const LOWEST_RATE = 1e-5;
const CURVE_NAMES = { all: 'All URLs', unseenDomains: 'Unseen domains', distinctHosts: 'Distinct hosts' };

export interface Figure {
  title: string;
  caption: string;
  svg: string;
}

/** The figures that the report has data for. */
export function figuresOf(report: Report): Figure[] {
  const { slices, calibration, byClass, binary, history } = report;
  const curves = (pointsOf: (curve: Curves) => Series['points']): Series[] =>
    Object.entries(CURVE_NAMES).flatMap(([key, name]) => {
      const curve = slices[key as keyof typeof CURVE_NAMES].curves;
      return curve === null ? [] : { name, points: pointsOf(curve) };
    });
  const { classes, confusion } = byClass ?? binary;
  return [
    ...lineFigure('The rates that a team can live with are on the left.', {
      title: 'ROC',
      series: curves(rocSteps),
      x: {
        type: 'log',
        domain: [LOWEST_RATE, 1],
        ticks: [LOWEST_RATE, 1e-4, 1e-3, 0.01, 0.1, 1],
        tickFormat: roundPercent,
        label: 'False-positive rate',
      },
      y: shareAxis('Recall'),
    }),
    ...lineFigure('At the mix of classes in these files, which real traffic does not have.', {
      title: 'Precision and recall',
      series: curves(({ points }) => points.map(({ recall, precision }) => [recall, precision])),
      x: shareAxis('Recall'),
      y: shareAxis('Precision'),
    }),
    {
      title: 'Confusion',
      caption: 'Where each class went, as shares of its row.',
      svg: confusionChart(
        'Confusion',
        classes.map(({ name }) => name),
        confusion,
      ),
    },
    ...lineFigure(
      'On the diagonal, a score is the chance of being bad at the mix of classes in these files.',
      {
        title: 'Calibration',
        series: [
          {
            name: 'All URLs',
            points: calibration.bins.map(({ meanScore, badShare }) => [meanScore, badShare]),
          },
        ],
        x: { domain: [0, 1], ticks: 5, label: 'Mean score' },
        y: shareAxis('Share that is bad'),
        hasDots: true,
        hasDiagonal: true,
      },
    ),
    ...trainingFigure('Training loss', history, ['loss', 'validationLoss'], { label: 'Loss', zero: true }),
    ...trainingFigure('Training accuracy', history, ['accuracy', 'validationAccuracy'], {
      label: 'Accuracy',
      tickFormat: roundPercent,
    }),
  ];
}

/** Steps, because a slope between two thresholds would promise recall that neither gives. */
function rocSteps({ points }: Curves): Series['points'] {
  return points.flatMap(({ falsePositiveRate, recall }, at): Series['points'] => {
    const x = Math.max(falsePositiveRate, LOWEST_RATE);
    return [
      [x, points[at - 1]?.recall ?? 0],
      [x, recall],
    ];
  });
}

function shareAxis(label: string): LineChart['y'] {
  return { domain: [0, 1], ticks: 5, tickFormat: roundPercent, label };
}

function trainingFigure(
  title: string,
  history: EpochRecord[],
  keys: (keyof EpochRecord)[],
  y: LineChart['y'],
): Figure[] {
  const series = ['Training', 'Validation'].map(
    (name, at): Series => ({ name, points: history.map((record) => [record.epoch, record[keys[at]]]) }),
  );
  const x = { label: 'Epoch', ticks: Math.min(history.length - 1, 8) || 1, tickFormat: String, inset: 16 };
  return lineFigure('From the run that made this model.', {
    title,
    series,
    x,
    y: { ...y, nice: true },
    hasDots: true,
  });
}

function lineFigure(caption: string, chart: LineChart): Figure[] {
  const hasPoints = chart.series.some(({ points }) => points.length > 0);
  return hasPoints ? [{ title: chart.title, caption, svg: lineChart(chart) }] : [];
}
