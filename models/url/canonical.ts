/** The last label has no digit, so the host is no IP address; and punycode would need checking. */
const HOST = String.raw`(?:(?!xn--)[a-z\d_-]+\.)+[a-z]+`;
/** No segment can be `.` or `..`, and no character is one that some version of the standard escapes. */
const PATH = String.raw`(?:/(?!\.|%2[eE])[\w!$-.:;=@~]*)+`;
const QUERY = String.raw`\?[!$-&(-;=?-~]+`;
const FRAGMENT = '#[!#-;=?-_a-~]*';
const CANONICAL = new RegExp(`^https?://(${HOST})(${PATH})(${QUERY})?(?:${FRAGMENT})?$`);

/**
 * The parts of a URL that the WHATWG parser would leave just as it is, as most in a log are. Null says only
 * that the parser is needed.
 */
export function canonicalParts(text: string): { host: string; path: string; query: string } | null {
  const match = CANONICAL.exec(text);
  return match && { host: match[1], path: match[2], query: match[3] ?? '' };
}
