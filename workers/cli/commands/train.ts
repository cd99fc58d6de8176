import { join } from 'node:path';
import type { Progress } from '../../../models/training/fit.js';
import { RECIPE } from '../../../models/training/recipe.js';
import { defineCommand } from '../command.js';
import { labelSettings } from '../label-settings.js';
import { files, integer, text, toggle } from '../settings.js';

/** In a log there is no line to redraw, so the bar is printed only this often. */
const LOGGED_BAR_MS = 30_000;

export const command = defineCommand({
  settings: {
    data: files('Labelled CSV or TSV files, and lists of top hosts').required(),
    out: text('dir', 'Where to write the bundle; a stopped run resumes from here').required(),
    from: text('dir', 'A bundle to fine-tune, or "shipped"'),
    epochs: integer('Passes over the data', { min: 1 }).default(RECIPE.epochs),
    seed: integer('Seed for weights, order and augmentation').default(1),
    nonCommercial: toggle('Include sources whose terms forbid commercial use'),
    ...labelSettings,
  },

  async run(settings) {
    const [{ train }, { SHIPPED_BUNDLE }] = await Promise.all([
      import('../../../models/training/train.js'),
      import('../../../models/runtime/bundle.js'),
    ]);
    const from = settings.from === 'shipped' ? SHIPPED_BUNDLE : settings.from;
    const progress = await progressBar();
    try {
      const { version, classes } = await train({ ...settings, from }, progress);
      progress.stop();
      console.log(`Wrote ${version} (${classes.join(', ')}) to ${settings.out}. To measure it:`);
      console.log(
        `urlsieve evaluate --model ${settings.out} --data ${join(settings.out, 'training', 'test.tsv')}`,
      );
    } finally {
      progress.stop();
    }
  },
});

async function progressBar(): Promise<Progress & { stop(): void }> {
  const { default: bars } = await import('cli-progress');
  const bar = new bars.SingleBar({
    format: 'Training [{bar}] {percentage}% | loss {loss} | {eta_formatted} left',
    noTTYOutput: true,
    notTTYSchedule: LOGGED_BAR_MS,
    etaBuffer: 500,
  });
  return {
    note(line) {
      bar.stop();
      console.error(line);
    },
    advance(done, loss) {
      const details = { loss: loss.toFixed(4) };
      if (bar.isActive) bar.update(done, details);
      else bar.start(1, done, details);
    },
    stop: () => bar.stop(),
  };
}
