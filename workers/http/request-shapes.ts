import { z } from 'zod';

const MAX_URLS = 10_000;

export const classifyRequest = z.object({
  // Counted before they are looked at: to describe a million wrong items would take seconds.
  urls: z
    .array(z.unknown().meta({ type: 'string' }))
    .max(MAX_URLS, `over the limit of ${MAX_URLS} URLs`)
    .pipe(z.array(z.string()))
    .describe('URLs, or a bare host[:port] for a tunnel. They may be defanged.'),
});

export const appealRequest = z.strictObject({
  url: z.string(),
  author: z.string().max(100).default(''),
  note: z.string().max(1000).default(''),
});

export const withdrawalRequest = appealRequest.extend({
  scope: z.enum(['url', 'host']).optional().describe('By default `host` for a bare host, else `url`.'),
});

export const decisionRequest = withdrawalRequest.extend({
  label: z.string().describe("One of the model's classes. Any but `benign` makes the verdict `malicious`."),
});
