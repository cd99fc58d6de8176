import type { IncomingMessage, OutgoingHttpHeaders, RequestListener } from 'node:http';

export interface Reply {
  status: number;
  type: string;
  body: string | Buffer;
  headers?: OutgoingHttpHeaders;
}

export type Handler = (request: IncomingMessage) => Reply | Promise<Reply>;

/** Handlers by method and path, such as `GET /healthz`. */
export type Routes = Record<string, Handler>;

/** A refusal that the caller is told about. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly headers: OutgoingHttpHeaders = {},
  ) {
    super(message);
  }
}

const SAFETY_HEADERS: OutgoingHttpHeaders = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
};

export function json(value: unknown, status = 200): Reply {
  return { status, type: 'application/json', body: JSON.stringify(value) };
}

export function pathOf(request: IncomingMessage): string {
  return (request.url ?? '/').split('?', 1)[0];
}

export function route(routes: Routes): Handler {
  return (request) => {
    const path = pathOf(request);
    const handler = routes[`${request.method === 'HEAD' ? 'GET' : request.method} ${path}`];
    if (handler !== undefined) return handler(request);
    const allow = Object.keys(routes)
      .filter((name) => name.endsWith(` ${path}`))
      .map((name) => name.split(' ')[0])
      .join(', ');
    if (allow === '') throw new HttpError(404, 'not_found', 'no such path');
    throw new HttpError(405, 'method_not_allowed', `use ${allow}`, { allow });
  };
}

/** Sends what the handler returns or throws. `onFault` hears of errors that are not the caller's. */
export function respondWith(handler: Handler, onFault: (error: Error) => void): RequestListener {
  return async (request, response) => {
    let reply: Reply;
    try {
      reply = await handler(request);
    } catch (error) {
      if (!(error instanceof HttpError)) onFault(error as Error);
      reply = refusal(error instanceof HttpError ? error : new HttpError(500, 'internal', 'see the log'));
    }
    response.writeHead(reply.status, {
      'content-type': reply.type,
      'content-length': Buffer.byteLength(reply.body),
      ...SAFETY_HEADERS,
      ...reply.headers,
    });
    if (reply.status < 400 || request.complete) return void response.end(reply.body);
    // Ending may close the socket, and a caller that is still sending would lose the refusal.
    response.write(reply.body);
    request.resume().once('close', () => response.end());
  };
}

function refusal({ status, code, message, headers }: HttpError): Reply {
  return { ...json({ error: { code, message } }, status), headers };
}
