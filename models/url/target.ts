/** Where a browser would go for some text. Host, path and query are in WHATWG form, so ASCII. */
export interface Target {
  /** The text as given, with any password masked. */
  original: string;
  url: string;
  /** Lower case, punycode, no port, no trailing dot. */
  host: string;
  /** Empty for the scheme's default. */
  port: string;
  path: string;
  /** With its leading `?`, or empty. */
  query: string;
  /** True where the text shows no path: CONNECT, SNI, a bare `host[:port]`. */
  hostOnly: boolean;
}

const SCHEME = /^[a-z][a-z0-9+.-]*:\/\//i;

/** Returns null for text that is not a web URL. */
export function resolveTarget(text: string): Target | null {
  const hasScheme = SCHEME.test(text);
  const url = URL.parse(hasScheme ? text : `http://${text}`);
  if (url === null || !['http:', 'https:', 'ftp:'].includes(url.protocol)) return null;
  return {
    original: text,
    url: url.href,
    host: url.hostname.replace(/\.$/, ''),
    port: url.port,
    path: url.pathname,
    query: url.search,
    hostOnly: !hasScheme && !/[/?#]/.test(text),
  };
}
