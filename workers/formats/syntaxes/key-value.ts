import type { Fields, Syntax } from '../fields.js';

const KEY = String.raw`[A-Za-z][\w.()-]{0,63}=`;
const FIRST_KEY = new RegExp(String.raw`(?:^|\s)${KEY}`);
const NEXT_KEY = new RegExp(` (?=${KEY})`, 'g');
/** Judged by the first pair, since later values may hold anything that a client sent. */
const SEPARATOR = /^[^=]*=[^=\t|]*([\t|])[\w.()-]+=/;

/**
 * The pairs of a line. A key that occurs twice gives both values: where values are not quoted, a
 * client can put ` url=…` in its User-Agent, and that must not displace the real one.
 */
class Pairs {
  readonly #keys: string[] = [];
  readonly #values: string[] = [];

  add(key: string, value: string): void {
    this.#keys.push(key);
    this.#values.push(value);
  }

  fields(decode: (value: string) => string): Fields {
    return (name) => {
      let index = this.#keys.indexOf(name);
      if (index < 0) return undefined;
      const found: string[] = [];
      for (; index >= 0; index = this.#keys.indexOf(name, index + 1)) found.push(decode(this.#values[index]));
      return found.length === 1 ? found[0] : found;
    };
  }
}

/** Pairs with spaces between them. An unquoted value runs up to the next key, spaces and all. */
export function spacedPairs(text: string, honourQuotes: boolean): Pairs {
  const pairs = new Pairs();
  let start = text.search(FIRST_KEY);
  while (start >= 0) {
    if (text.charCodeAt(start) <= 0x20) start++;
    const valueAt = text.indexOf('=', start) + 1;
    NEXT_KEY.lastIndex = honourQuotes && text[valueAt] === '"' ? closingQuote(text, valueAt) : valueAt;
    const end = NEXT_KEY.test(text) ? NEXT_KEY.lastIndex - 1 : -1;
    pairs.add(text.slice(start, valueAt - 1), text.slice(valueAt, end < 0 ? text.length : end));
    start = end;
  }
  return pairs;
}

/** A quote that is escaped, or followed by more text, is part of the value. */
function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text[before] === '\\') before--;
    if ((at - before) % 2 === 1 && (at + 1 === text.length || text[at + 1] === ' ')) return at;
  }
  return text.length;
}

export function separatedPairs(text: string, separator: string): Pairs {
  const pairs = new Pairs();
  for (const pair of text.split(separator)) {
    const equals = pair.indexOf('=');
    if (equals > 0) pairs.add(pair.slice(pair.lastIndexOf(' ', equals) + 1, equals), pair.slice(equals + 1));
  }
  return pairs;
}

/** Takes off plain, doubled or escaped quotes: vendors write all three. */
export function unquote(value: string): string {
  const text = value.trim();
  const quote = text[0] === '"' ? (text.length > 3 && text[1] === '"' ? '""' : '"') : '\\"';
  if (text.length < 2 * quote.length || !text.startsWith(quote) || !text.endsWith(quote)) return text;
  return text.slice(quote.length, -quote.length);
}

function decodeValue(value: string): string {
  const text = unquote(value);
  return value[0] === '"' && text.includes('\\') ? text.replace(/\\(["\\])/g, '$1') : text;
}

/** `key=value` pairs, separated by tabs, pipes or spaces. Text before the first key is passed over. */
export const keyValue: Syntax = (line) => {
  if (!FIRST_KEY.test(line)) return null;
  const separator = SEPARATOR.exec(line)?.[1];
  return (separator === undefined ? spacedPairs(line, true) : separatedPairs(line, separator)).fields(
    decodeValue,
  );
};
