import type { Random } from '../random.js';

const LETTERS = 'abcdefghijklmnopqrstuvwxyz';

/** Replaces a share of the lower-case letters at random, which keeps a URL's structure. */
export function garble(text: string, share: number, random: Random): string {
  return share === 0
    ? text
    : text.replace(/[a-z]/g, (letter) => (random.chance(share) ? random.pick(LETTERS) : letter));
}
