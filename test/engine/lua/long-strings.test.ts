import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { describe, expect, test } from 'vitest';
import { connectEngine } from '../../support/engine';
import { lines } from '../../support/script-comparison';

function liveBytes() {
  setFlagsFromString('--expose-gc');
  runInNewContext('gc(); gc()');
  return process.memoryUsage().heapUsed;
}

describe('a small part keeps no large string alive', () => {
  test.each(
    lines(`text:sub(1, 20)
      text:match('^%d+')
      select(3, text:find('^(%d+)'))
      text:gmatch('%d+')()
      text:gsub('x+', '')
      string.format('%.20s', text)
      cjson.decode('["' .. id .. '","' .. text .. '"]')[1]
      cmsgpack.unpack(cmsgpack.pack(id, text))
      struct.unpack('c20', text)
      (function() while #text > 20 do text = text:sub(1, math.max(20, #text * 0.8)) end return text end)()`),
  )('%s', (part) => {
    const { engine, send } = connectEngine();
    const sizes: number[] = [];
    engine.observer = { logged: () => sizes.push(liveBytes()) };
    const script = `local kept = {} redis.log(0, '')
      for i = 1, 100 do
        local id = string.format('%020d', i)
        local text = id .. string.rep('x', 2e5)
        kept[i] = ${part}
      end
      redis.log(0, '') return kept[100]`;
    expect(send('EVAL', script, '0')).toBe('$20\r\n00000000000000000100\r\n');
    expect(sizes[1] - sizes[0]).toBeLessThan(8e6);
  });
});

test('long strings that differ only at the end are told apart, as keys, constants and in the count of memory', () => {
  const script = `local prefix, seen, constants = string.rep('p', 17000), {}, {}
    for i = 1000, 1299 do seen[prefix .. i] = i constants[i - 999] = string.format('%q', prefix .. i) end
    local loaded, sum = loadstring('return {' .. table.concat(constants, ',') .. '}')(), 0
    for _, key in ipairs(loaded) do sum = sum + seen[key] end
    return {sum, math.floor(collectgarbage('count') / 5000)}`;
  expect(connectEngine().send('EVAL', script, '0')).toMatch(/^\*2\r\n:344850\r\n:[23]\r\n$/);
});
