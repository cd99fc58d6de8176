import assert from 'node:assert/strict';
import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { freePort, scratchFolder } from '../../../deploy/services/local-process.js';
import { listen } from '../../../workers/http/listen.js';
import { startFakeApi } from '../../support/api.js';
import { hold } from '../../support/fake-model.js';
import { startSquid } from '../../support/squid.js';

const dir = scratchFolder('squid');
const port = await freePort();
const api = await startFakeApi({ token: 'main', relayToken: 'relay' });
const origin = await listen({ host: '127.0.0.1', port: 0 }, (_, response) => response.end('page'));
const originPort = new URL(origin.url).port;

// Squid's own user must reach Node and the helper.
copyFileSync(process.execPath, join(dir, 'node'));
copyFileSync(
  new URL('../../../deploy/squid/urlsieve-helper.mjs', import.meta.url),
  join(dir, 'urlsieve-helper.mjs'),
);
writeFileSync(join(dir, 'token'), 'relay\n');
const shipped = readFileSync(new URL(import.meta.resolve('#package/deploy/squid/urlsieve.conf')), 'utf8')
  .replace('/usr/bin/env node /etc/squid', `${dir}/node ${dir}`)
  .replace('http://127.0.0.1:8080', `${api.url} --token-file ${dir}/token`);
const squid = startSquid(dir, port, `access_log none\n${shipped}`);
after(() => Promise.all([squid.stop('SIGTERM'), origin.close(), api.close()]));

async function throughSquid(host: string, path?: string): Promise<number> {
  const authority = `${host}:${originPort}`;
  const target =
    path === undefined ? { method: 'CONNECT', path: authority } : { path: `http://${authority}${path}` };
  const outgoing = request({ host: '127.0.0.1', port, agent: false, ...target }).end();
  const [response] = await once(outgoing, path === undefined ? 'connect' : 'response');
  response.socket.destroy();
  return response.statusCode;
}

let attempts = 0;
await squid.ready(async () => (await throughSquid('evil.example', `/${attempts++}`)) === 403);

test('Squid refuses malicious URLs and tunnels, and passes the rest', async () => {
  assert.equal(await throughSquid('fine.example', '/evil'), 403);
  assert.equal(await throughSquid('evil.example'), 403);
  assert.equal(await throughSquid('dodgy.example', '/'), 200);
  assert.equal(await throughSquid('fine.example'), 200);
});

test('the URL reaches urlsieve as the client sent it', async () => {
  for (const path of ['/a%2Fb%25c%20d?q=%41', '/a%2541[b]|c~?d=e+f']) {
    const url = `http://fine.example:${originPort}${path}`;
    const body = JSON.stringify({ url, label: 'malware' });
    await fetch(`${api.url}/v1/review/decisions`, {
      method: 'POST',
      body,
      headers: { authorization: 'Bearer main' },
    });
    assert.equal(await throughSquid('fine.example', path), 403, path);
  }
});

test('concurrent requests each get their own answer', async () => {
  const hosts = Array.from({ length: 100 }, (_, n) => (n % 3 ? 'fine.example' : 'evil.example'));
  const statuses = await Promise.all(hosts.map((host, n) => throughSquid(host, `/many/${n}`)));
  assert.deepEqual(
    statuses,
    hosts.map((host) => (host === 'evil.example' ? 403 : 200)),
  );
});

test('requests pass when urlsieve hangs, and when it is gone', async (t) => {
  const release = hold(api.model);
  const startedAt = performance.now();
  assert.equal(await throughSquid('evil.example', '/hung'), 200);
  t.diagnostic(`passed after ${Math.round(performance.now() - startedAt)} ms`);
  assert.ok(performance.now() - startedAt < 1000);
  release();
  await api.close();
  assert.equal(await throughSquid('evil.example', '/gone'), 200);
  assert.match(readFileSync(join(dir, 'cache.log'), 'utf8'), /letting requests through unchecked/);
});
