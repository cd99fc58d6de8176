import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import { resolveTarget } from '../../../models/url/target.js';

const resolved = (text: string) => resolveTarget(text) ?? assert.fail(`not a URL: ${text}`);

const WRAPPERS: Record<string, (url: string) => string> = {
  safelinks: (url) => `https://eur02.safelinks.protection.outlook.com/?url=${encodeURIComponent(url)}&data=1`,
  'urldefense-v1': (url) => `https://urldefense.proofpoint.com/v1/url?u=${encodeURIComponent(url)}&k=1`,
  'urldefense-v2': (url) => {
    const escaped = encodeURIComponent(url).replaceAll('-', '%2D').replaceAll('_', '%5F');
    return `https://urldefense.proofpoint.com/v2/url?u=${escaped.replaceAll('%2F', '_').replaceAll('%', '-')}&d=1`;
  },
  'urldefense-v3': (url) => {
    const replaced = /[*#+;@]/g;
    const trailer = Buffer.from(url.match(replaced)?.join('') ?? '').toString('base64url');
    return `https://urldefense.com/v3/__${url.replace(replaced, '*')}__;${trailer}!!a!b$`;
  },
  google: (url) => `https://www.google.com.br/url?sa=t&url=${encodeURIComponent(url)}`,
  barracuda: (url) => `https://linkprotect.cudasvc.com/url?a=${encodeURIComponent(url)}&c=E`,
  cisco: (url) => `https://secure-web.cisco.com/1Token/${encodeURIComponent(url)}`,
  facebook: (url) => `https://l.facebook.com/l.php?u=${encodeURIComponent(url)}&h=1`,
};
const chains = fc.array(fc.constantFrom(...Object.keys(WRAPPERS)), { minLength: 1, maxLength: 5 });
const wrapped = (url: string, names: string[]) =>
  names.reduceRight((inner, name) => WRAPPERS[name](inner), url);

test('any nesting of wrappers gives back the URL, and the way to it', () => {
  const url = 'https://my-shop.example/a_b/c%20d?x=1+2&y=%26#top';
  fc.assert(
    fc.property(chains, (names) => {
      const target = resolved(wrapped(url, names));
      assert.deepEqual(
        [target.url, target.wrappers.map(({ name }) => name), target.opaque],
        [url, names, null],
      );
      assert.equal(target.original, wrapped(url, names));
    }),
    { seed: 1 },
  );
});

test('a wrapper is known by its exact host, and trusted only with one destination', () => {
  const inner = 'https://bank.example/';
  for (const host of [
    'google.co.vu',
    'www.google.com.example',
    'sites.google.com',
    'notsafelinks.protection.outlook.com',
  ]) {
    assert.equal(resolved(`https://${host}/url?url=${inner}`).host, host);
  }
  const twice = resolved(`https://www.google.com/url?q=${inner}&url=https://evil.example/`);
  assert.deepEqual([twice.host, twice.opaque], ['www.google.com', 'wrapper']);
  assert.equal(resolved(WRAPPERS.safelinks('javascript:alert(1)')).opaque, 'wrapper');
  assert.deepEqual(
    ['https://bit.ly/a', 'bit.ly:443'].map((url) => resolved(url).opaque),
    ['shortener', null],
  );
});

test('only text with no scheme and no path is host-only', () => {
  const texts = [
    'example.com',
    'example.com:443',
    '[::1]:8443',
    'intranet:8080',
    'http://example.com',
    'example.com/',
  ];
  assert.deepEqual(
    texts.map((text) => resolved(text).hostOnly),
    [true, true, true, true, false, false],
  );
  assert.equal(resolved('example.com:443').url, 'https://example.com/');
});

test('words, numbers, addresses and other schemes are not URLs', () => {
  const texts = [
    '',
    'hello',
    'N/A',
    '12345',
    '1.5',
    '2027/01/01',
    'ada@example.org',
    'tel:112',
    'C:\\a.exe',
    'a.example,benign',
  ];
  for (const text of texts) assert.equal(resolveTarget(text), null, text);
});

test('defanged text is restored, unless a browser would follow it as it stands', () => {
  for (const text of [
    'hxxps[://]a[.]example/x',
    'https://a(.)example/x',
    'https://a\\.example/x',
    'HXXPS://a[dot]example/x',
  ]) {
    assert.equal(resolved(text).url, 'https://a.example/x', text);
  }
  assert.equal(resolved('https://evil.example\\.bank.example/').host, 'evil.example');
  assert.equal(resolved('http://3221225994\\.bank\\.example/').host, '192.0.2.10');
  assert.equal(resolved('https://a.example/?re=(.)').query, '?re=(.)');
});

test('no password survives, however it is written or wrapped', () => {
  assert.equal(resolved('ftp://ada:hunter2@a.example/x').original, 'ftp://ada:***@a.example/x');
  assert.equal(
    resolved('https://a.example:8443/@ada?to=b:c@d').original,
    'https://a.example:8443/@ada?to=b:c@d',
  );
  const url = 'https://ada:hunter2@a.example/';
  const forms = [
    ...[
      'https:ada:hunter2@a.example',
      'https:\\\\ada:hunter2@a.example',
      'hxxp://ada:hunter2@a[.]example',
      '//ada:hunter2@a.example',
    ],
    ...[
      'https://ada:a b@hunter2@a.example',
      'https://a@b:"hunter2"@a.example',
      'a.b@c:hunter2@a.example/',
      'ada:hunter2@a.example/x',
    ],
    ...[`https://b.example/?next=${url}`, `https://b.example/?next=${encodeURIComponent(url)}`],
  ];
  const shown = (text: string) => {
    const target = resolveTarget(text);
    return JSON.stringify([target?.original, target?.url, target?.wrappers]);
  };
  for (const text of forms) assert.doesNotMatch(shown(text), /hunter2/);
  fc.assert(
    fc.property(chains, (names) => assert.doesNotMatch(shown(wrapped(url, names)), /hunter2/)),
    { seed: 1 },
  );
});

test('the host is the one that the WHATWG parser reaches', () => {
  const piece = fc.constantFrom(
    'a',
    'B.example',
    '.',
    '/',
    '\\',
    '@',
    ':',
    '80',
    '?',
    '#',
    '%41',
    'ü',
    '0x7f',
    '\t',
    ' ',
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const text = `http://${pieces.join('')}`;
      const host = URL.parse(text)?.hostname.replace(/\.$/, '');
      if (host !== undefined && /^[\w-]+(\.[\w-]+)+$/.test(host)) assert.equal(resolved(text).host, host);
      else resolveTarget(text);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
