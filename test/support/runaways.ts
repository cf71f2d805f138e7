/** Scripts that never end by themselves. Each goes wrong on line 2. */
export const ENDLESS = {
  'a loop': '\nwhile true do end',
  'a loop under pcall': '\nwhile true do pcall(function() while true do end end) end',
  'a loop in a coroutine': '\nwhile true do coroutine.resume(coroutine.create(function() while true do end end)) end',
  'a loop in an error handler': '\nxpcall(error, function() while true do end end)',
  'a loop in a sort': '\ntable.sort({ 1, 2, 3 }, function() while true do end end)',
  'a backtracking pattern': "\nreturn string.find(string.rep('a', 40), string.rep('a*', 40) .. 'b')",
};

/** Scripts that grow on line 2 until they meet the memory limit. */
export const GROWING = {
  'a doubling string': "local s = 'x'\nwhile true do s = s .. s end",
  'a growing table': "local t, s = {}, string.rep('x', 1e6)\nwhile true do t[#t + 1] = (#t .. s):upper() end",
  'a growing keyspace': "\nfor i = 1, 1e9 do redis.call('SETRANGE', 'k' .. i, 2e6, 'x') end",
};

/** Scripts that meet one of Lua's own limits on line 2, and how the error names it. */
export const DEEP = {
  'endless recursion': ['\nlocal function f() return 1 + f() end return f()', 'stack overflow'],
  'nested source': [`\nreturn ${'('.repeat(5000)}`, 'too many syntax levels'],
  'nested JSON': ["\nreturn cjson.decode(string.rep('[', 1e5))", 'too many nested data structures'],
  'nested MessagePack': ["\nreturn cmsgpack.unpack(string.rep('\\145', 1e5))", 'stack overflow'],
};

export const SELF_HOLDING_REPLY = 'local t = {} t[1] = t return t';
