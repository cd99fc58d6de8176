import type { Command } from './command.js';

interface Entry {
  summary: string;
  /** Only the command that runs is loaded. */
  load(): Promise<{ command: Command }>;
}

export const COMMANDS: Record<string, Entry> = {
  data: { summary: 'Download public sources to train on', load: () => import('./commands/data.js') },
  check: { summary: 'Give verdicts and reasons for URLs', load: () => import('./commands/check.js') },
};
