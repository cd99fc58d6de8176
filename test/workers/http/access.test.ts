import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ask, startFakeApi } from '../../support/api.js';

const URLS = { urls: ['a.example'] };

test('without a token, only programs and pages of this machine get in', async (t) => {
  const api = await startFakeApi();
  t.after(() => api.close());
  for (const [headers, code] of [
    [{}, undefined],
    [{ host: 'localhost:9000', origin: 'http://localhost:9000' }, undefined],
    [{ host: '[::1]:8080', 'sec-fetch-site': 'same-origin' }, undefined],
    [{ origin: 'https://other.example' }, 'cross_origin'],
    [{ origin: 'http://127.0.0.1:1' }, 'cross_origin'],
    [{ origin: 'null' }, 'cross_origin'],
    [{ 'sec-fetch-site': 'same-site' }, 'cross_origin'],
    [{ host: 'rebound.example', origin: 'http://rebound.example' }, 'foreign_host'],
    [{ host: '127.0.0.1.rebound.example' }, 'foreign_host'],
    [{ via: '1.1 proxy' }, 'proxied'],
  ] as const) {
    for (const answer of [
      await ask(`${api.url}/v1/classify`, URLS, headers),
      await ask(`${api.url}/v1/review`, undefined, headers),
    ]) {
      assert.deepEqual(
        [answer.status, answer.json.error?.code],
        [code ? 403 : 200, code],
        JSON.stringify(headers),
      );
      assert.equal(answer.headers['access-control-allow-origin'], undefined);
    }
  }
});

test("the main token opens everything, and a relay's only classifying", async (t) => {
  const api = await startFakeApi({ token: 'main', relayToken: 'relay' });
  t.after(() => api.close());
  const statuses = async (headers: Record<string, string>) => [
    (await ask(`${api.url}/v1/classify`, URLS, headers)).status,
    (await ask(`${api.url}/v1/activity`, undefined, headers)).status,
    (await ask(`${api.url}/v1/review/decisions`, { url: 'a.example', label: 'benign' }, headers)).status,
    (await ask(`${api.url}/healthz`, undefined, headers)).status,
  ];
  assert.deepEqual(await statuses({}), [401, 401, 401, 200]);
  assert.deepEqual(await statuses({ authorization: 'Bearer mai' }), [401, 401, 401, 200]);
  assert.deepEqual(await statuses({ authorization: 'Bearer relay' }), [200, 401, 401, 200]);
  assert.deepEqual(
    await statuses({ authorization: 'bearer main', host: 'sieve.example', via: '1.1 lb' }),
    [200, 200, 201, 200],
  );
  assert.deepEqual(
    await statuses({ authorization: 'Bearer main', origin: 'https://other.example' }),
    [403, 403, 403, 200],
  );
});
