import { describe, expect, test } from 'vitest';
import { connectEngine } from '../../support/engine';
import { lacks } from '../../support/programs';
import { lines, useSameReplies } from '../../support/script-comparison';

describe.skipIf(lacks('redis'))('the redis table beside Redis', () => {
  const { same, sameScript } = useSameReplies();

  test.each(
    lines(String.raw`
      return show(redis)
      return show(redis.pcall('wait', 1, 0), redis.pcall('subscribe', 'a'), redis.pcall('hello', 3), redis.pcall('get\0', 'a'))
      redis.call('sadd', 'letters', 'b', 'a', 'c') return redis.call('sort', 'letters', 'by', '_')
      return show(redis.pcall('nope'), redis.pcall('incrby', 'a', 'x'), redis.pcall(), redis.pcall('echo', {}))
      return show(redis.pcall('config'), redis.pcall('config', 'nope'), redis.pcall('multi'), redis.pcall('eval'))
      return show(redis.pcall('cluster', 'reset'), redis.pcall('get', nil), redis.pcall('echo', true), redis.pcall(1))
      return show(redis.call('blpop', 'none', 0), redis.call('xread', 'block', 0, 'streams', 'none', '$'))
      local r = {} for i, n in ipairs{0.1, 1e15, 1e18, 2^62, 2^63, 1e21, 1e-7, 2^53 - 1, 1 / 3} do r[i] = redis.call('echo', n) end return r
      local r = {} for i, n in ipairs{'-0', 'nan', '-nan', 'inf', '-inf'} do r[i] = redis.call('echo', tonumber(n)) end return r
      local t = {} for i = 1, 7999 do t[i] = i end return redis.call('rpush', 'long', unpack(t))
      local r = {} for i, s in ipairs{'', '-', 'x', '-x', 'x y', '--x y\r\n', 'x \r\ny\r\n', ' x', '\nx\0 y'} do r[i] = redis.error_reply(s).err end return r
      return show(redis.error_reply(), redis.error_reply(1), redis.error_reply('a', 'b'), redis.status_reply(), redis.status_reply('a\n'))
      return show(redis.sha1hex(''), redis.sha1hex({}), redis.sha1hex(1.5), pcall(redis.sha1hex))
      return {show(pcall(redis.log, 1)), show(pcall(redis.log, 'a', 'b')), show(pcall(redis.log, '1', {}))}
      local r = {} for i, level in ipairs{4, 3.5, -0.5, -1, 2^32} do r[i] = show(pcall(redis.log, level, 'b')) end return r
      local r = {} for i, n in ipairs{4, '3', 3.5, 'x', 2} do r[i] = show(pcall(redis.setresp, n)) .. show(pcall(redis.set_repl, n)) end return r
      return {show(pcall(redis.setresp)), show(pcall(redis.set_repl)), show(redis.replicate_commands(), redis.breakpoint(), redis.debug(1))}
      local r = {} for i, c in ipairs{{}, {'nope'}, {'get'}, {'multi'}, {{}}} do r[i] = show(pcall(redis.acl_check_cmd, unpack(c))) end return r
    `),
  )('answers as Redis does to: %s', (code) => sameScript(code));

  test('SELECT and setresp end with the script', async () => {
    await sameScript(`redis.call('select', 3) redis.call('set', 'where', 'three') redis.setresp(3)`);
    await sameScript(`return show(redis.call('get', 'where'))`);
    await same('GET', 'where');
    await same('SELECT', '3');
    await sameScript(`return redis.call('get', 'where')`);
  });

  test.each(['set k v', 'publish c m', 'spublish c m', 'pfcount k', 'exists k', 'sort k', 'getex k'])(
    'a read-only script meets the same rule for %s',
    async (command) => {
      const code = 'return redis.call(unpack(ARGV))';
      await same('EVAL_RO', code, '0', ...command.split(' '));
      await same('EVAL', `#!lua flags=no-writes\n${code}`, '0', ...command.split(' '));
    },
  );
});

test('`server` is there only while the target is Valkey', () => {
  const { engine, send } = connectEngine();
  const library = `#!lua name=l\nserver.register_function('f', function() return server.call('echo', server.SERVER_NAME) end)`;
  expect(send('EVAL', 'return server == redis', '0')).toContain("nonexistent global variable 'server'");
  expect(send('FUNCTION', 'LOAD', library)).toContain("nonexistent global variable 'server'");
  engine.actAs({ target: 'valkey-9.1' });
  expect(send('EVAL', 'return server == redis', '0')).toBe(':1\r\n');
  send('FUNCTION', 'LOAD', library);
  expect(send('FCALL', 'f', '0')).toBe('$6\r\nvalkey\r\n');
  engine.actAs({});
  expect(send('FUNCTION', 'LIST')).toBe('*0\r\n');
  expect(send('EVAL', 'return redis.SERVER_NAME', '0')).toBe('$-1\r\n');
});
