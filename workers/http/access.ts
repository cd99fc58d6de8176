import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIPv4 } from 'node:net';
import { HttpError, type Routes } from './reply.js';

const PROXY_HEADERS = ['via', 'forwarded', 'x-forwarded-for'];

export function isLoopback(host: string): boolean {
  return ['localhost', '::1', '[::1]'].includes(host) || (isIPv4(host) && host.startsWith('127.'));
}

/** Admits callers that hold one of the tokens or, if there are none, that are on this machine. */
export function restrict(routes: Routes, tokens: readonly (string | undefined)[]): Routes {
  const digests = tokens.flatMap((token) => (token ? [digestOf(token)] : []));
  const restricted: Routes = {};
  for (const [name, handler] of Object.entries(routes)) {
    restricted[name] = (request) => {
      refuseOtherSites(request);
      if (digests.length === 0) requireLocalCaller(request);
      else requireToken(request, digests);
      return handler(request);
    };
  }
  return restricted;
}

function refuseOtherSites({ headers }: IncomingMessage): void {
  // Sec-Fetch-Site stays true behind a proxy that rewrites Host, but plain HTTP gets only Origin.
  const site = headers['sec-fetch-site'];
  const foreign =
    site === undefined
      ? headers.origin !== undefined && URL.parse(headers.origin)?.host !== headers.host
      : site !== 'same-origin' && site !== 'none';
  if (foreign) throw new HttpError(403, 'cross_origin', "other sites' pages may not call this API");
}

function requireLocalCaller({ headers }: IncomingMessage): void {
  // A page whose name has been rebound to 127.0.0.1 counts as same-origin, but its Host gives it away.
  if (!isLoopback(URL.parse(`http://${headers.host}`)?.hostname ?? '')) {
    throw new HttpError(403, 'foreign_host', 'use 127.0.0.1 or localhost, or start the server with a token');
  }
  if (PROXY_HEADERS.some((name) => name in headers)) {
    throw new HttpError(403, 'proxied', 'to take requests through a proxy, start the server with a token');
  }
}

function requireToken({ headers }: IncomingMessage, digests: readonly Buffer[]): void {
  const offered = digestOf(/^bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '');
  if (!digests.some((digest) => timingSafeEqual(digest, offered))) {
    throw new HttpError(
      401,
      'unauthorized',
      'send a token that permits this, as "Authorization: Bearer TOKEN"',
      {
        'www-authenticate': 'Bearer',
      },
    );
  }
}

function digestOf(token: string): Buffer {
  return createHash('sha256').update(token).digest();
}
