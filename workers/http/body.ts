import type { IncomingMessage } from 'node:http';
import type { ZodType } from 'zod';
import { Budget } from './budget.js';
import { HttpError } from './reply.js';

export const MAX_JSON_BYTES = 4 * 2 ** 20;
const MAX_BUFFERED_BYTES = 128 * 2 ** 20;

const utf8 = new TextDecoder();

/** Reads request bodies, within a limit for each and a budget for all. */
export class BodyReader {
  readonly #buffered = new Budget(MAX_BUFFERED_BYTES, 'bytes of requests');

  async bytes(request: IncomingMessage, maxBytes: number): Promise<Buffer> {
    if (Number(request.headers['content-length']) > maxBytes) throw tooLarge(maxBytes);
    const chunks: Buffer[] = [];
    let size = 0;
    try {
      // Destroying the request on a refusal would close the socket before the reply is sent.
      for await (const chunk of request.iterator({ destroyOnReturn: false })) {
        if (size + chunk.length > maxBytes) throw tooLarge(maxBytes);
        this.#buffered.take(chunk.length);
        size += chunk.length;
        chunks.push(chunk);
      }
    } catch (error) {
      throw error instanceof HttpError ? error : new HttpError(400, 'bad_request', 'the body was cut short');
    } finally {
      this.#buffered.release(size);
    }
    return Buffer.concat(chunks, size);
  }

  async json<T>(request: IncomingMessage, shape: ZodType<T>): Promise<T> {
    const parsed = shape.safeParse(parseJson(await this.bytes(request, MAX_JSON_BYTES)));
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    const message = `${issue.path.join('.') || 'body'}: ${issue.message}`;
    const isOversized = issue.code === 'too_big' && issue.origin === 'array';
    throw isOversized ? new HttpError(413, 'too_large', message) : new HttpError(400, 'bad_request', message);
  }
}

function parseJson(body: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(body));
  } catch (error) {
    throw new HttpError(400, 'bad_json', `the body is not JSON: ${(error as Error).message}`);
  }
}

function tooLarge(maxBytes: number): HttpError {
  return new HttpError(413, 'too_large', `the body is over the limit of ${maxBytes} bytes`);
}
