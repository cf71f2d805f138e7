// Each conversation is held with `serve` and with real Redis, and must go the same way.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { post, say, untilBlocked, untilBusy, useConversations, words } from '../support/conversation';
import { lacks } from '../support/programs';
import { connectRaw } from '../support/raw-client';
import { runs } from '../support/runs';

describe.skipIf(lacks('redis'))('serve, beside Redis', () => {
  const { compare, ourPort } = useConversations();

  test.each(
    Object.entries({
      greetings: `hello 4; hello x; hello 2 foo; hello 2 auth a b; hello 2 setname "a b"; hello 2 auth default
        hello 3 auth default x setname me; client getname; get none; reset; get none; client getname
        auth a; auth default a; auth a b; auth a b c; ping; ping a; ping a b; echo ""; acl whoami`,
      'unknown commands': `foo; foo a b; client foo; client; foo ${'x'.repeat(200)} y; ${'z'.repeat(200)} "a\\nb" "c\\x00d" e`,
      databases: `select 16; select x; select 99999999999; set a 1; select 1; dbsize; swapdb 0 1; get a; swapdb a 1
        swapdb 1 a; swapdb 1 99; swapdb 1 1; flushall foo; flushdb sync async; flushdb async; dbsize`,
      'a lone primary': `wait 0 0; wait 1 5; wait x 0; wait 0 -1; waitaof 0 0 0; waitaof 1 0 0; waitaof 2 0 0
        waitaof 0 1 5; readonly; cluster info; shutdown foo; shutdown save nosave; shutdown abort; script kill`,
      'transaction rules': `multi; multi; watch a; exec; multi; save; exec; exec; discard; multi; exec a; exec
        multi; set a x; incr a; blpop none 0; wait 1 0; unwatch; exec; multi; nope; set b 1; exec; get b; multi; reset; exec`,
      'client options': `client setname "a b"; client setinfo foo a; client setinfo lib-name "a b"; client setinfo LIB-VER 1
        client list foo; client list type foo; client list id x; client list id 0; client list type master; client unblock x
        client unblock 1 foo; client unblock 9999; client kill 127.0.0.1:1; client kill id 0; client kill id 9999
        client kill foo bar; client kill type foo; client kill user foo; client kill skipme x; client kill maxage x
        client kill maxage 0; client reply x; client no-evict x; client no-touch on; client tracking off
        client tracking x; client caching yes; client trackinginfo; client no-touch off`,
      settings: `config set foo 1; config set hz 1 foo; config set hz x; config set hz 10 HZ 10; config get HZ; config get nope
        config set hash-max-ziplist-entries -1; config set hash-max-listpack-value x; config set hash-max-ziplist-value 1kb
        config get hash-max-listpack-value; config set hash-max-listpack-value 64; config set databases 1
        config set appendonly x; config set appendfsync x; config set proto-max-bulk-len 1; config get lua-time-limit
        config set set-max-intset-entries 2 hz x; config get set-max-intset-entries; config set set-max-intset-entries 2
        sadd s 1 2 3; object encoding s; config set set-max-intset-entries 512; config get slave-read-only
        config set maxmemory-policy allkeys-lfu; object idletime s; config set maxmemory-policy noeviction`,
      'the catalog': `command info get xread nope object|encoding zunionstore; hello 3; command info mset bzmpop
        command list foo; command list filterby pattern getr*; command docs nope; command getkeys get
        command getkeys ping; command getkeys foo a; command getkeys eval x 3 a; command getkeys eval x 1 a b
        command getkeys xread count 1 streams a b 0 0; command getkeys sort a by store store b; command getkeys zunion 0 a
        command getkeysandflags set a b; command getkeysandflags set a b get; command getkeysandflags lmove a b left right
        command getkeys migrate h p "" 0 1 keys a b; command getkeys migrate h p a 0 1; command getkeys zinterstore a 9 b
        command getkeysandflags delex a; command getkeysandflags delex a ifeq b`,
    }),
  )('%s', (_, lines) => compare(([client], heard) => say(client, heard, lines)));

  test('COMMAND COUNT counts the JSON commands too, which this Redis lacks', () =>
    compare(async ([client], heard) => {
      const json = await client.send('COMMAND', 'LIST', 'FILTERBY', 'PATTERN', 'json.*');
      const all = await client.send('COMMAND', 'COUNT');
      heard.push(`${Number.parseInt(all.slice(1), 10) - Number.parseInt(json.slice(1), 10)}`);
    }));

  test('every setting that we know has the default that Redis has', () =>
    compare(async ([client], heard) => {
      const probe = await connectRaw(ourPort());
      const all = (await probe.send('CONFIG', 'GET', '*')).split('\r\n').filter((_, at) => at % 4 === 2);
      probe.close();
      await say(client, heard, all.map((name) => (name === 'port' ? '' : `config get ${name}`)).join(';'));
    }));

  test('random transactions and watches across connections', () => {
    const key = fc.constantFrom('a', 'b');
    const line = fc.oneof(
      fc.constantFrom('multi', 'multi', 'exec', 'exec', 'discard', 'unwatch', 'reset', 'nope', 'get', 'flushdb'),
      fc.constantFrom('select 0', 'select 1', 'swapdb 0 1', 'rename a b', 'flushall', 'dbsize'),
      fc.tuple(fc.constantFrom('watch', 'watch', 'incr', 'del', 'get', 'lpop', 'persist'), key).map((w) => w.join(' ')),
      fc
        .tuple(fc.constantFrom('rpush', 'sadd', 'srem', 'setnx', 'expire', 'move'), key)
        .map((w) => `${w.join(' ')} 1000`),
    );
    return fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(fc.nat(1), line), { minLength: 30, maxLength: 60 }), (steps) =>
        compare(async (clients, heard) => {
          for (const [who, text] of steps) await say(clients[who], heard, text);
        }),
      ),
      runs(40),
    );
  });

  test('a watched key that expires spoils the transaction', () =>
    compare(async ([client], heard) => {
      await say(client, heard, 'multi; set k v; exec; watch k; pexpire k 1; unwatch; set k v px 300; watch k');
      await say(client, heard, 'blpop none 0.4; multi; ping; exec');
    }));

  test('blocked clients are served in order, after the whole transaction, and then their pipeline goes on', () =>
    compare(async ([first, second, pusher], heard) => {
      post(first, 'blmove in out left right 0');
      post(first, 'llen in');
      await untilBlocked(pusher, 1);
      post(second, 'blpop in out 0');
      await untilBlocked(pusher, 2);
      await say(pusher, heard, 'multi; rpush in x; del in; set in text; exec; del in; rpush in a; exists in out');
      heard.push(await first.read(), await first.read(), await second.read());
    }));

  test('blocked stream and sorted-set reads', () =>
    compare(async ([reader, member, writer], heard) => {
      await say(writer, heard, 'xadd s 1-0 f old; xgroup create s g $');
      post(reader, 'xread block 0 streams s $');
      post(member, 'xreadgroup group g c block 0 streams s >');
      await untilBlocked(writer, 2);
      await say(writer, heard, 'xadd s 2-0 f new');
      heard.push(await reader.read(), await member.read());
      post(reader, 'bzpopmin z 0');
      post(member, 'xreadgroup group g c block 0 streams s >');
      await untilBlocked(writer, 2);
      await say(writer, heard, 'del s; select 1; zadd z 1.5 m; swapdb 0 1');
      heard.push(await reader.read(), await member.read());
    }));

  test('a blocked group read claims an entry once it is idle, and ends with its group', () =>
    compare(async ([member, other], heard) => {
      await say(other, heard, 'xadd s 1-0 f v; xgroup create s g 0; xreadgroup group g slow streams s >');
      const claimed = await member.send(...words('xreadgroup group g quick block 0 claim 150 streams s >'));
      heard.push(claimed.replace(/:\d{3,}/, ':idle'));
      post(member, 'xreadgroup group g quick block 0 streams s >');
      await untilBlocked(other, 1);
      await say(other, heard, 'xgroup destroy s g');
      heard.push(await member.read());
    }));

  test('a block ends by its time, by CLIENT UNBLOCK, or with its connection', () =>
    compare(async ([blocked, other], heard) => {
      await say(blocked, heard, 'blpop none 0.01; brpoplpush none to 0.01; hello 3; xread block 5 streams none $');
      const id = (await blocked.send('CLIENT', 'ID')).slice(1, -2);
      for (const reason of ['timeout', 'error']) {
        post(blocked, 'blpop none 0');
        await untilBlocked(other, 1);
        expect(await other.send('CLIENT', 'LIST', 'ID', id)).toMatch(/flags=b .*cmd=blpop/);
        heard.push(await other.send('CLIENT', 'UNBLOCK', id, reason), await blocked.read());
      }
      post(blocked, 'blpop none 0');
      await untilBlocked(other, 1);
      blocked.close();
      await untilBlocked(other, 0);
      await say(other, heard, 'rpush none kept; llen none');
    }));

  test.each([2, 3])('pub/sub in RESP%i', (protocol) =>
    compare(async ([subscriber, publisher], heard) => {
      await say(subscriber, heard, `hello ${protocol}; unsubscribe; subscribe a b`);
      heard.push(await subscriber.read());
      await say(subscriber, heard, 'psubscribe a*; ssubscribe a; ping; ping x; get k');
      await say(publisher, heard, 'publish a hi; spublish a ho; pubsub numsub a c; pubsub numpat; pubsub channels b*');
      await say(publisher, heard, `eval "return redis.call('publish', 'b', 1)" 0; pubsub channels a b`);
      for (let count = 0; count < 4; count++) heard.push(await subscriber.read());
      await say(subscriber, heard, 'publish b self');
      if (protocol === 3) heard.push(await subscriber.read());
      await say(subscriber, heard, 'unsubscribe a; punsubscribe; sunsubscribe; reset; get k');
      await say(publisher, heard, 'publish b nobody');
    }),
  );

  test('CLIENT REPLY OFF drops no confirmation or message of pub/sub', () =>
    compare(async ([subscriber, publisher], heard) => {
      post(subscriber, 'client reply off');
      await say(subscriber, heard, 'subscribe a');
      await say(publisher, heard, 'publish a hi');
      heard.push(await subscriber.read());
    }));

  test('CLIENT REPLY drops replies, and CLIENT KILL and QUIT close', () =>
    compare(async ([client, victim], heard) => {
      for (const line of ['client reply skip', 'incr n', 'client reply off', 'incr n']) post(client, line);
      await say(client, heard, 'client reply on; get n');
      heard.push(await client.send('CLIENT', 'KILL', 'ID', (await victim.send('CLIENT', 'ID')).slice(1, -2)));
      await victim.closed;
      await say(client, heard, 'quit');
      await client.closed;
    }));

  test.each([
    ['SCRIPT', 'eval "while true do pcall(function() while true do end end) end" 0'],
    ['FUNCTION', 'fcall spin 0'],
  ])('a long %s makes others BUSY until it is killed', (kind, call) =>
    compare(async ([runner, other, queued], heard) => {
      const library = "#!lua name=l\\nredis.register_function('spin', function() while true do end end)";
      await say(other, heard, `function load "${library}"; set k v; config set lua-time-limit 20`);
      await say(queued, heard, 'multi; incr n');
      post(runner, call);
      await untilBusy(other);
      await say(queued, heard, 'incr n; exec');
      await say(other, heard, `get k; shutdown; ${kind === 'SCRIPT' ? 'FUNCTION' : 'SCRIPT'} kill; ${kind} kill`);
      heard.push(await runner.read());
      await say(other, heard, 'get k; get n; config set lua-time-limit 5000');
    }),
  );

  test.each([
    '*x\r\n',
    '*3000000000\r\n',
    '*1\r\n+PING\r\n',
    '*1\r\n$-1\r\n',
    '*1\r\n$01\r\n',
    '*1\r\n$2000000000\r\n',
    'set "a b\r\n',
    'set "a"b c\r\n',
    'x'.repeat(70_000),
    `*${'1'.repeat(70_000)}`,
  ])('malformed protocol closes that connection alone: %#', (bytes) =>
    compare(async ([client, other], heard) => {
      client.write(`*0\r\n*-1\r\n\r\nECHO 'a b'\n${bytes}`);
      heard.push(await client.read(), await client.read());
      await client.closed;
      await say(other, heard, 'ping');
    }),
  );

  test.each(['POST / HTTP/1.1\r\n', 'GET / HTTP/1.1\r\nHost: localhost\r\n'])(
    'an HTTP request is dropped: %j',
    (head) =>
      compare(async ([client, other], heard) => {
        client.write(`${head}\r\nSET smuggled 1\r\n`);
        await client.closed;
        await say(other, heard, 'exists smuggled');
      }),
  );
});
