import { writeFileSync } from 'node:fs';
import { Random } from '../../models/training/random.js';

const WORDS =
  'river garden notes bakery atlas studio daily kernel lantern maple orbit paper quartz radio'.split(' ');
const LURES = 'paypal login verify secure wallet account signin update metamask netflix'.split(' ');

/** Labelled URLs that follow one simple pattern a class, on made-up sites. */
export function madeUpUrls(count: number, seed = 1) {
  const random = new Random(seed);
  const words = (list: string[], most: number, mark: string) =>
    Array.from({ length: 1 + random.below(most) }, () => random.pick(list)).join(mark);
  const makers = {
    benign: () => `https://${words(WORDS, 4, '')}.org/${words(WORDS, 12, '-')}`,
    phishing: () => `https://${words(LURES, 3, '-')}-${random.below(999)}.top/${words(LURES, 3, '/')}.php`,
    malware: () =>
      `http://203.0.${random.below(256)}.${random.below(256)}:${1024 + random.below(60000)}/bin.sh`,
    defacement: () =>
      `http://${words(WORDS, 3, '-')}${random.below(99)}.it/index.php?option=com_content&itemid=1`,
  };
  return Array.from({ length: count }, () => {
    const label = random.pick(['benign', 'benign', 'benign', 'phishing', 'malware', 'defacement'] as const);
    return { url: makers[label](), label };
  });
}

export function writeLabelled(path: string, rows: { url: string; label: string }[]) {
  writeFileSync(path, `url,label\n${rows.map(({ url, label }) => `${url},${label}\n`).join('')}`);
  return path;
}
