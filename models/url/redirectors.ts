import { unescape as percentDecode } from 'node:querystring';
import { GOOGLE_HOSTS, SHORTENER_HOSTS } from './redirector-hosts.js';

/** A service whose links lead elsewhere. */
export interface Redirector {
  name: string;
  /** The paths that redirect; all of them if absent. */
  path?: RegExp;
  /** Absent, or undefined for a damaged link, where only the service knows the destination. */
  destination?: (url: URL) => string | undefined;
}

/** With two candidates, which one the service follows is its own secret, so neither is trusted. */
function parameter(...names: string[]): (url: URL) => string | undefined {
  return (url) => {
    const values = new Set(
      names.flatMap((name) => url.searchParams.getAll(name)).filter((value) => value !== ''),
    );
    const absolute = [...values].filter((value) => /^\w+:[/\\]/.test(value));
    const candidates = absolute.length > 0 ? absolute : [...values];
    return candidates.length === 1 ? candidates[0] : undefined;
  };
}

const urlDefenseParameter = parameter('u');

function urlDefenseV2(url: URL): string | undefined {
  const encoded = urlDefenseParameter(url);
  return encoded && percentDecode(encoded.replaceAll('-', '%').replaceAll('_', '/'));
}

const RUN_LENGTHS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_';

/** Each `*` stands for one character of a base64 trailer, and `**A`, `**B`… for 2, 3… of its bytes. */
function urlDefenseV3(url: URL): string | undefined {
  const match = /^\/v3\/__(.+?)__;([\w-]*)/.exec(url.pathname + url.search + url.hash);
  if (match === null) return undefined;
  const trailer = Buffer.from(match[2], 'base64url');
  let used = 0;
  const bytes = match[1].replace(/\*(?:\*([\w-]))?/g, (_, run?: string) => {
    const start = used;
    used +=
      run === undefined ? Math.max(1, Math.clz32(~(trailer[used] << 24))) : RUN_LENGTHS.indexOf(run) + 2;
    return trailer.toString('latin1', start, used);
  });
  return used > trailer.length ? undefined : Buffer.from(bytes, 'latin1').toString();
}

function googleAmp(url: URL): string {
  const rest = url.pathname.slice('/amp/'.length) + url.search + url.hash;
  return rest.startsWith('s/') ? `https://${rest.slice(2)}` : `http://${rest}`;
}

function cisco(url: URL): string {
  return percentDecode(url.pathname.slice(url.pathname.indexOf('/', 1) + 1)) + url.search + url.hash;
}

const SAFE_LINKS: Redirector = { name: 'safelinks', destination: parameter('url') };

const SERVICES: [hosts: string[], redirectors: Redirector[]][] = [
  [
    ['urldefense.com', 'urldefense.us', 'urldefense.proofpoint.com'],
    [
      { name: 'urldefense-v1', path: /^\/v1\/url$/, destination: urlDefenseParameter },
      { name: 'urldefense-v2', path: /^\/v2\/url$/, destination: urlDefenseV2 },
      { name: 'urldefense-v3', path: /^\/v3\//, destination: urlDefenseV3 },
    ],
  ],
  [
    GOOGLE_HOSTS,
    [
      { name: 'google', path: /^\/url$/, destination: parameter('q', 'url') },
      { name: 'google-amp', path: /^\/amp\/./, destination: googleAmp },
    ],
  ],
  [['statics.teams.cdn.office.net'], [{ ...SAFE_LINKS, path: /^\/evergreen-assets\/safelinks\// }]],
  [['linkprotect.cudasvc.com'], [{ name: 'barracuda', path: /^\/url$/, destination: parameter('a') }]],
  [['secure-web.cisco.com'], [{ name: 'cisco', path: /^\/[^/]+\/./, destination: cisco }]],
  [
    [
      'l.facebook.com',
      'lm.facebook.com',
      'm.facebook.com',
      'www.facebook.com',
      'facebook.com',
      'l.messenger.com',
    ],
    [{ name: 'facebook', path: /^\/l\.php$/, destination: parameter('u') }],
  ],
  [['l.instagram.com'], [{ name: 'facebook', path: /^\/$/, destination: parameter('u') }]],
  [SHORTENER_HOSTS, [{ name: 'shortener', path: /^\/./ }]],
];

const BY_HOST = new Map(SERVICES.flatMap(([hosts, redirectors]) => hosts.map((host) => [host, redirectors])));

/** Services with a host for each region or customer. */
const BY_DOMAIN: [domain: string, redirector: Redirector][] = [
  ['.safelinks.protection.outlook.com', SAFE_LINKS],
  ['.safelinks.protection.office365.us', SAFE_LINKS],
  ['.safelinks.protection.partner.outlook.cn', SAFE_LINKS],
  ['.mimecast.com', { name: 'mimecast', path: /^\/s\/./ }],
  ['.mimecastprotect.com', { name: 'mimecast', path: /^\/s\/./ }],
  ['.protection.sophos.com', { name: 'sophos' }],
  ['.ct.sendgrid.net', { name: 'sendgrid', path: /\/click/ }],
  ['.list-manage.com', { name: 'mailchimp', path: /^\/track\/click/ }],
];

const IN_A_DOMAIN = new RegExp(
  `(?:${BY_DOMAIN.map(([domain]) => domain.replaceAll('.', '\\.')).join('|')})$`,
);

/** Undefined for a host that redirects nothing. */
export function redirectorsOn(host: string): Redirector[] | undefined {
  return (
    BY_HOST.get(host) ??
    (IN_A_DOMAIN.test(host)
      ? BY_DOMAIN.filter(([domain]) => host.endsWith(domain)).map(([, redirector]) => redirector)
      : undefined)
  );
}

export function redirectorAt(host: string, url: URL): Redirector | undefined {
  return redirectorsOn(host)?.find(
    ({ path }) => path?.test(url.pathname) ?? url.pathname + url.search !== '/',
  );
}
