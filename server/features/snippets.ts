export interface Snippet {
  label: string;
  detail: string;
  /** In LSP's snippet syntax, but with `%` for `$`. */
  body: string;
}

export const SNIPPETS: Snippet[] = [
  { label: 'rcall', detail: 'Call a command', body: "redis.call('%1', KEYS[%{2:1}]%0)" },
  {
    label: 'rpcall',
    detail: 'Call a command, and handle its error',
    body: "local %{1:reply} = redis.pcall('%2', KEYS[%{3:1}])\nif type(%1) == 'table' and %1.err then\n\t%{0:return %1}\nend",
  },
  {
    label: 'rexists',
    detail: 'Branch on whether a key exists',
    body: "if redis.call('EXISTS', KEYS[%{1:1}]) == 1 then\n\t%0\nend",
  },
  {
    label: 'rnumber',
    detail: 'Read an argument as a number',
    body: "local %{1:amount} = tonumber(ARGV[%{2:1}])\nif not %1 then\n\treturn redis.error_reply('ERR %1 is not a number')\nend",
  },
  {
    label: 'rhash',
    detail: 'Read a hash into a table',
    body: "local flat = redis.call('HGETALL', KEYS[%{1:1}])\nlocal %{2:fields} = {}\nfor i = 1, #flat, 2 do\n\t%2[flat[i]] = flat[i + 1]\nend",
  },
  {
    label: 'rnow',
    detail: "The server's clock in milliseconds",
    body: "local time = redis.call('TIME')\nlocal %{1:now} = time[1] * 1000 + math.floor(time[2] / 1000)",
  },
  {
    label: 'rbatches',
    detail: 'Pass a long list to a command in batches',
    body: "for first = 1, #%{1:items}, 5000 do\n\tredis.call('%{2:RPUSH}', KEYS[%{3:1}], unpack(%1, first, math.min(first + 4999, #%1)))\nend",
  },
  {
    label: 'rscan',
    detail: 'Walk through a set',
    body: "local cursor = '0'\nrepeat\n\tlocal page = redis.call('SSCAN', KEYS[%{1:1}], cursor)\n\tcursor = page[1]\n\tfor _, member in ipairs(page[2]) do\n\t\t%0\n\tend\nuntil cursor == '0'",
  },
  {
    label: 'rfunction',
    detail: 'Register a function of a library',
    body: "redis.register_function('%{1:name}', function(keys, args)\n\t%0\nend)",
  },
  {
    label: 'rheader',
    detail: 'Name the inputs',
    body: '-- %{1:What it does.}\n-- KEYS[1]: %{2:key}\n-- ARGV[1]: %{3:value}\n',
  },
].map((snippet) => ({ ...snippet, body: snippet.body.replaceAll('%', '$') }));
