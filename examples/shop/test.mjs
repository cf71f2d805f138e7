// redis-lua serve --coverage -- node test.mjs
import assert from 'node:assert/strict';
import Redis from 'ioredis';
import { redeem } from './coupons.mjs';

assert(process.env.REDIS_URL, 'Run this under `redis-lua serve`, which sets REDIS_URL.');
const redis = new Redis(process.env.REDIS_URL);

await redis.set('{spring}:left', 1);
assert.equal(await redeem(redis, 'spring', 'otter'), 'ok');
assert.equal(await redeem(redis, 'spring', 'falcon'), 'sold out');
await redis.quit();
console.log('2 checks passed');
