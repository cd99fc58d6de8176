import { z } from 'zod';
import * as replies from './reply-shapes.js';
import * as requests from './request-shapes.js';

type Content = Record<string, { schema: object }>;

const REFUSALS: Record<number, string> = {
  400: 'The body is wrong; the message says how.',
  401: 'The token is missing, wrong, or does not permit this.',
  403: "The request came from another site's page, or through a proxy to a server without a token.",
  413: 'The body is over the limit.',
  429: 'Too much is waiting. Try again after `Retry-After` seconds.',
  503: 'Storing the record failed. It is safe to send it again.',
};

function jsonOf(shape: z.ZodType): Content {
  const { $schema, ...schema } = z.toJSONSchema(shape, { io: 'input' });
  return { 'application/json': { schema } };
}

function textOf(type: string): Content {
  return { [type]: { schema: { type: 'string' } } };
}

function responses(status: number, content: Content, refusals: number[]): object {
  return {
    [status]: { description: status === 201 ? 'Stored, and in effect.' : 'The answer.', content },
    ...Object.fromEntries(
      refusals.map((refusal) => [refusal, { $ref: `#/components/responses/${refusal}` }]),
    ),
  };
}

function get(operationId: string, summary: string, reply: Content): object {
  return { get: { operationId, summary, responses: responses(200, reply, [401, 403]) } };
}

function post(operationId: string, summary: string, content: Content, answers: object): object {
  return { post: { operationId, summary, requestBody: { required: true, content }, responses: answers } };
}

export function openApiDocument(): object {
  const refusals = [400, 401, 403, 413, 429];
  const verdicts = responses(200, jsonOf(replies.classifyReply), refusals);
  const event = responses(200, jsonOf(replies.labelledEvent), refusals);
  const stored = responses(201, jsonOf(replies.storedEntry), [...refusals, 503]);
  return {
    openapi: '3.1.0',
    info: { title: 'urlsieve', version: '1', license: { name: 'Apache-2.0', identifier: 'Apache-2.0' } },
    security: [{ token: [] }, {}],
    paths: {
      '/v1/classify': post(
        'classify',
        'One result for each URL, in order',
        jsonOf(requests.classifyRequest),
        verdicts,
      ),
      '/v1/classify/message': post(
        'classifyMessage',
        'Label a raw message by its worst link',
        textOf('message/rfc822'),
        event,
      ),
      '/v1/classify/text': post(
        'classifyText',
        'Label a pasted list, prose or message',
        textOf('text/plain'),
        event,
      ),
      '/v1/activity': get('getActivity', 'The last three minutes', jsonOf(replies.activityReply)),
      '/v1/review': get(
        'getReview',
        'The review queue and the newest decisions',
        jsonOf(replies.reviewReply),
      ),
      '/v1/review/appeals': post(
        'appeal',
        'Put a URL at the head of the queue',
        jsonOf(requests.appealRequest),
        stored,
      ),
      '/v1/review/decisions': post(
        'decide',
        'Override the verdict of a URL or host',
        jsonOf(requests.decisionRequest),
        stored,
      ),
      '/v1/review/withdrawals': post(
        'withdraw',
        'Undo a decision',
        jsonOf(requests.withdrawalRequest),
        stored,
      ),
      '/v1/review/export': get('exportDecisions', 'All decisions, as training data', textOf('text/csv')),
    },
    components: {
      securitySchemes: { token: { type: 'http', scheme: 'bearer' } },
      responses: Object.fromEntries(
        Object.entries(REFUSALS).map(([status, description]) => [
          status,
          { description, content: jsonOf(replies.errorReply) },
        ]),
      ),
    },
  };
}
