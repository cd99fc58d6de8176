import { createRequire } from 'node:module';

/** An `import` would first search the whole suffix list for exports, which adds a tenth to start-up. */
export const {
  getDomain,
  getPublicSuffix,
  parse: parseDomain,
}: typeof import('tldts') = createRequire(import.meta.url)('tldts');
