const DOT = /\[(?:\.|dot)\]|\((?:\.|dot)\)|\{(?:\.|dot)\}|\\\./gi;
const BRACKETED = /\[(:\/\/|:|\/)\]/g;
const SCHEME = /^(\s*)(?:h(?:xx|\*\*|\[tt\])p(s?)|(fxp))(?=:)/i;

/** Undoes what analysts do to a URL so that nobody clicks it: `hxxps[://]bad[.]example`. */
export function refang(text: string): string {
  return text
    .replace(DOT, '.')
    .replace(BRACKETED, '$1')
    .replace(
      SCHEME,
      (_, space: string, secure = '', ftp?: string) => space + (ftp ? 'ftp' : `http${secure.toLowerCase()}`),
    );
}
