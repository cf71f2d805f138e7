// Runs cases as a hand-written test under ioredis-mock would, with no test framework around it.
import { deepStrictEqual } from 'node:assert';
import { readFileSync } from 'node:fs';
import RedisMock from 'ioredis-mock';

const { scripts, cases } = JSON.parse(readFileSync(process.argv[2], 'utf8'));
const redis = new RedisMock();
const send = ([name, ...words]) => redis[name.toLowerCase()](...words);

for (const { script, setup, keys, args, reply, after } of cases) {
  await redis.flushall();
  for (const command of setup) await send(command);
  deepStrictEqual(await redis.eval(scripts[script], keys.length, ...keys, ...args), reply);
  deepStrictEqual(await send(after[0]), after[1]);
}
console.log(`${cases.length} passed`);
