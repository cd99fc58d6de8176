import { Redis } from 'ioredis';
import { waitFor } from '../../../deploy/services/local-process.js';
import { startRedisServer } from '../../../deploy/services/redis-server.js';
import type { Fault, Stage } from '../stage.js';

/** Gives each key its neighbour's value, or else text, or else another type. */
const SCRAMBLE = `
local keys = redis.call('KEYS', 'urlsieve:*')
for i = 2, #keys do
  if i % 3 == 0 then redis.call('SET', keys[i - 1], redis.call('GET', keys[i]))
  elseif i % 3 == 1 then redis.call('SET', keys[i - 1], 'garbage')
  else redis.call('DEL', keys[i - 1]); redis.call('LPUSH', keys[i - 1], 'garbage') end
end`;

async function call({ redis }: Stage, command: string, ...args: (string | number)[]) {
  const client = new Redis(redis.url);
  await client.call(command, ...args).finally(() => client.disconnect());
}

function waitForCache({ worker }: Stage, up: 0 | 1) {
  const isSo = async () => (await worker.metric('urlsieve_cache_up'))[0] === up;
  return waitFor(`urlsieve_cache_up to be ${up}`, isSo, 30_000);
}

/** Work must go on while the fault lasts, and the cache must be used again after it. */
function redisFault(name: string, begin: (stage: Stage) => unknown, end: (stage: Stage) => unknown): Fault {
  return {
    name: `Redis ${name}`,
    mayRepeat: false,
    async inflict(stage) {
      await waitForCache(stage, 1);
      await stage.expectRise('urlsieve_redis_errors_total', () => begin(stage));
      await stage.catchUp();
      await end(stage);
      await stage.expectRise('urlsieve_cache_lookups_total{layer="redis",result="hit"}', () => {});
    },
  };
}

export const redisKilled = redisFault(
  'killed',
  ({ redis }) => redis.stop(),
  async (stage) => {
    stage.redis = await startRedisServer({ port: stage.redis.port });
  },
);

export const redisFrozen = redisFault(
  'frozen',
  ({ redis }) => redis.process.signal('SIGSTOP'),
  ({ redis }) => redis.process.signal('SIGCONT'),
);

export const redisFull = redisFault(
  'full',
  (stage) => call(stage, 'CONFIG', 'SET', 'maxmemory', 1),
  (stage) => call(stage, 'CONFIG', 'SET', 'maxmemory', 0),
);

export const redisGarbage = redisFault(
  'holding garbage',
  async (stage) => {
    await stage.catchUp();
    await call(stage, 'EVAL', SCRAMBLE, 0);
  },
  (stage) => call(stage, 'FLUSHALL'),
);
