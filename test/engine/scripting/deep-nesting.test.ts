import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { lacks } from '../../support/programs';
import { type RedisServer, startRedis } from '../../support/redis-server';
import { lines } from '../../support/script-comparison';
import { clientsForTest, serveForTest } from '../../support/serve';

// These need the large stack of the engine's own thread, so they go through `serve`.
describe.skipIf(lacks('redis'))('nesting as deep as Redis allows, and deeper', () => {
  let redis: RedisServer;
  beforeAll(async () => {
    redis = await startRedis();
  });
  afterAll(() => redis.stop());

  test('data and replies meet the same limits', async () => {
    const [ours] = await clientsForTest((await serveForTest()).port, 1);
    const [real] = await clientsForTest(redis.port, 1);
    for (const code of lines(String.raw`
      local c=cjson.new() c.decode_max_depth(100000) return type(c.decode(('['):rep(7999)..(']'):rep(7999)))
      local c=cjson.new() c.decode_max_depth(100000) return type(c.decode(('['):rep(9999)..(']'):rep(9999)))
      local c=cjson.new() c.decode_max_depth(100000) return type(c.decode(('{"a":'):rep(9999)..(']'):rep(9999)))
      local c=cjson.new() c.encode_max_depth(100000) local a={} a[1]=a return c.encode(a)
      local c=cjson.new() c.encode_max_depth(100000) local a={} a.x=a return c.encode(a)
      return type(cmsgpack.unpack(('\145'):rep(3999)..'\1'))
      return type(cmsgpack.unpack(('\145'):rep(4000)..'\1'))
      return type(cmsgpack.unpack(('\129\1'):rep(3999)..'\1'))
      return type(cmsgpack.unpack(('\129\1'):rep(4000)..'\1'))
      local a = {} a[1] = a return a
      local a = {} a.map = {[a] = 1} return a
      local a = {} a.set = {[a] = 1} return a
    `)) {
      expect(await ours.send('EVAL', code, '0'), code).toBe(await real.send('EVAL', code, '0'));
    }
  });
});
