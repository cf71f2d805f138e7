// No server at hand has the JSON module, so the expected replies are those that its reference and source give.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toBytes, toText } from '../../../core/bytes';
import { isError, type Reply, toResp2 } from '../../../core/reply';
import { anyCall, commandsOf } from '../../support/command-generator';
import { connectEngine } from '../../support/engine';
import { runs } from '../../support/runs';

const SHOP = JSON.stringify({
  name: 'corner',
  open: true,
  stock: [
    { id: 'tea', price: 2.5, count: 4, tags: ['hot'] },
    { id: 'jam', price: 4, count: 0, tags: [] },
    { id: 'oat', price: 1.25, count: 9 },
  ],
});

const plain = (reply: Reply): unknown =>
  Array.isArray(reply) ? reply.map(plain) : typeof reply === 'object' && reply && 'text' in reply ? reply.text : reply;

function withDocument(text = SHOP) {
  const { engine, connection } = connectEngine();
  const raw = (...argv: string[]) => engine.execute(connection, argv);
  const run = (...argv: string[]) => plain(toResp2(raw(...argv)));
  expect(run('JSON.SET', 'k', '$', text)).toBe('OK');
  return { run, raw, connection };
}

describe('paths', () => {
  test.each([
    ['$.name', '["corner"]'],
    ['.name', '"corner"'],
    ['stock[0].id', '"tea"'],
    ['["stock"][-1]["id"]', '"oat"'],
    ['$.stock[*].id', '["tea","jam","oat"]'],
    ['$..count', '[4,0,9]'],
    ['$.stock[0,2].id', '["tea","oat"]'],
    ['$.stock[1:].id', '["jam","oat"]'],
    ['$.stock[::2].id', '["tea","oat"]'],
    ['$.stock[-9].id', '["tea"]'],
    ['$.stock[3]', '[]'],
    [`$['open', 'name']`, '[true,"corner"]'],
    ['$.stock[?(@.price > 2 && @.count != 0)].id', '["tea"]'],
    ['$.stock[?(@.count == 0 || @.count == 9.0 && @.tags)].id', '["jam"]'],
    ['$.stock[?(@.id =~ "(?i)^T|t$")].id', '["tea","oat"]'],
    ['$.stock[?(@.tags[*] == "hot")].id', '["tea"]'],
    ['$.stock[?(@.count >= $.stock[0].count)].id', '["tea","oat"]'],
    ['.missing', 'ERR Path does not exist'],
    ['$.', "Error occurred at position 2, Error at position 2: expected one of the following: <string>, '*'"],
    [
      '$.a[x]',
      "Error occurred at position 4, Error at position 4: expected one of the following: '<string>[,<string>,...]', '<number>', ['start:end:steps'], '*'",
    ],
  ])('%s gives %s', (path, expected) => expect(withDocument().run('JSON.GET', 'k', path)).toBe(expected));

  test('several paths give an object, in the syntax of the newer if both are used', () => {
    const { run } = withDocument();
    expect(run('JSON.GET', 'k', 'name', '.open')).toBe('{"name":"corner",".open":true}');
    expect(run('JSON.GET', 'k', 'name', '$.none')).toBe('{"name":["corner"],"$.none":[]}');
  });

  test('a path that does not parse gets an error and changes nothing', () => {
    const pieces = fc.constantFrom(
      ...String.raw`$ . .. * [ ] ? ( ) @ , : ' " \ stock id 0 -1 == =~ && || null`.split(' '),
      ' ',
    );
    fc.assert(
      fc.property(fc.array(pieces, { maxLength: 12 }), (parts) => {
        const { run, raw } = withDocument();
        const reply = raw('JSON.DEL', 'k', `$.${parts.join('')}`);
        if (isError(reply)) expect(reply.text).toMatch(/^Error occurred at position \d+, .* following: \S/);
        expect(run('JSON.GET', 'k') === SHOP).toBe(isError(reply) || reply === 0);
      }),
      runs(500),
    );
  });
});

describe('JSON text', () => {
  test.each([
    ['[1, 1.0, -0, 1e2, 1e16, 0.00001, 1.5e-7, "x"]', '[1,1.0,-0.0,100.0,1e16,0.00001,1.5e-7,"x"]'],
    [
      '[9007199254740993, 18446744073709551615, 18446744073709551616]',
      '[9007199254740993,18446744073709551615,1.8446744073709552e19]',
    ],
    [String.raw`"\u00e9\ud83d\ude00\/\u0001"`, toBytes(String.raw`"é😀/\u0001"`)],
    ['{"a":1,"b":2,"a":3}', '{"a":3,"b":2}'],
    ['[0.10000000149011612]', '[0.1]'],
  ])('%s is stored as %s', (text, stored) => expect(withDocument(text).run('JSON.GET', 'k')).toBe(stored));

  test.each([
    ['', 'EOF while parsing a value at line 1 column 0'],
    ['hello', 'expected value at line 1 column 1'],
    ['test', 'expected ident at line 1 column 2'],
    ['{a:1}', 'key must be a string at line 1 column 2'],
    ['[1,\n]', 'trailing comma at line 2 column 1'],
    ['[1 2]', 'expected `,` or `]` at line 1 column 4'],
    ['{"a":1', 'EOF while parsing an object at line 1 column 6'],
    ['01', 'invalid number at line 1 column 2'],
    ['1e999', 'number out of range at line 1 column 5'],
    ['1 1', 'trailing characters at line 1 column 3'],
    ['['.repeat(128), 'recursion limit exceeded at line 1 column 128'],
    ['"\xff"', "Couldn't parse as UTF-8 string"],
  ])('%j is refused', (text, error) => expect(withDocument().run('JSON.SET', 'k', '$', text)).toBe(error));

  test('what is stored is read back', () => {
    const values = fc.jsonValue({ stringUnit: 'grapheme' }).map((value) => JSON.stringify(value));
    const rounded = (_: string, value: unknown) => (typeof value === 'number' ? Math.fround(value) : value);
    fc.assert(
      fc.property(values, (text) => {
        fc.pre(!/e\+308/.test(text));
        const stored = toText(withDocument(toBytes(text)).run('JSON.GET', 'k') as string);
        expect(JSON.parse(stored, rounded)).toEqual(JSON.parse(text, rounded));
      }),
      runs(200),
    );
  });

  test('it can be laid out', () => {
    const { run } = withDocument('{"a":[1],"b":{}}');
    expect(run('JSON.GET', 'k', 'INDENT', '>', 'NEWLINE', '|', 'SPACE', '_')).toBe('{|>"a":_[|>>1|>],|>"b":_{}|}');
  });
});

describe('commands', () => {
  const DOCUMENT = '{"n":1,"s":"ab","t":true,"l":[1,2,3],"o":{"n":"x"}}';
  const changed = (members: object) => JSON.stringify({ ...JSON.parse(DOCUMENT), ...members });

  test.each<[string, unknown, string?]>([
    ['SET k $.x 5', 'OK', changed({ x: 5 })],
    ['SET k $.n 5 NX', null],
    ['SET k $.x 5 XX', null],
    ['SET k $.x.y 5', null],
    ['SET k $..x 5', 'Err wrong static path'],
    ['SET k $.l[3] 5', 'ERR array index out of range'],
    ['SET k $..n null', 'OK', changed({ n: null, o: { n: null } })],
    ['SET new $.a 1', 'ERR new objects must be created at the root'],
    ['MSET k .n 2 k .s 3', 'OK', changed({ n: 2, s: 3 })],
    ['MSET k .n 2 k .s', "ERR wrong number of arguments for 'json.mset' command"],
    ['MERGE k $.o {"n":null,"m":{"z":1,"y":null}}', 'OK', changed({ o: { m: { z: 1 } } })],
    ['DEL k $.n', 1, '{"o":{"n":"x"},"s":"ab","t":true,"l":[1,2,3]}'],
    ['DEL k $.l[0,2]', 2, changed({ l: [2] })],
    ['CLEAR k $.*', 3, changed({ n: 0, l: [], o: {} })],
    ['NUMINCRBY k $..n 1.5', '[2.5,null]', changed({ n: 2.5 })],
    ['NUMMULTBY k .n 3', '3', changed({ n: 3 })],
    ['NUMPOWBY k .l[1] 10', '1024', changed({ l: [1, 1024, 3] })],
    ['NUMINCRBY k .n 9223372036854775807', 'ERR numeric overflow'],
    ['NUMINCRBY k .s 1', 'ERR Path does not exist or does not contains a number'],
    ['TOGGLE k $.t', [0], changed({ t: false })],
    ['TOGGLE k .t', 'false', changed({ t: false })],
    ['STRAPPEND k $..n "y"', [null, 2], changed({ o: { n: 'xy' } })],
    ['STRAPPEND k .s y', 'ERR expected value at line 1 column 1'],
    ['STRLEN k .n', 'WRONGTYPE wrong type of path value - expected string'],
    ['STRLEN none $', "ERR could not perform this operation on a key that doesn't exist"],
    ['STRLEN none', null],
    ['ARRAPPEND k $.l 4 "5"', [5], changed({ l: [1, 2, 3, 4, '5'] })],
    ['ARRINSERT k .l -1 0', 4, changed({ l: [1, 2, 0, 3] })],
    ['ARRINSERT k .l 4 0', 'ERR index out of bounds'],
    ['ARRPOP k $.l 9', ['3'], changed({ l: [1, 2] })],
    ['ARRTRIM k .l 1 -2', 1, changed({ l: [2] })],
    ['ARRINDEX k $.* 3', [null, null, null, 2, null]],
    ['ARRINDEX k .l 3.0', -1],
    ['ARRINDEX k .l 3 0 -1', -1],
    ['ARRLEN k .l', 3],
    ['OBJKEYS k $.o', [['n']]],
    ['OBJLEN k', 5],
    ['TYPE k $.*', ['integer', 'string', 'boolean', 'array', 'object']],
    ['MGET k none $.n', ['[1]', null]],
    ['RESP k .o', ['{', 'n', 'x']],
  ])('JSON.%s', (line, reply, after = DOCUMENT) => {
    const { run } = withDocument(DOCUMENT);
    expect(run(...`JSON.${line}`.split(' '))).toEqual(reply);
    expect(run('JSON.GET', 'k')).toBe(after);
  });

  test('a document is a key of its own type, which keeps its expiry, and goes with its last member', () => {
    const { run } = withDocument('{"a":1}');
    run('EXPIRE', 'k', '100');
    run('JSON.SET', 'k', '$', '{"b":2}');
    run('SET', 'text', '1');
    expect([run('TYPE', 'k'), run('TTL', 'k'), run('GET', 'k'), run('JSON.GET', 'text')]).toEqual([
      'ReJSON-RL',
      100,
      expect.stringMatching(/^WRONGTYPE/),
      'Existing key has wrong Redis type',
    ]);
    expect([run('JSON.DEL', 'k', '$.b'), run('EXISTS', 'k')]).toEqual([1, 0]);
  });

  test('a change is announced, and a pop from an empty array is not', () => {
    const { run, connection } = withDocument('[1]');
    const events: string[] = [];
    connection.engine.keyspace.onEvent = (_db, _key, event) => events.push(event);
    for (const command of ['JSON.ARRPOP', 'JSON.ARRPOP', 'JSON.DEL']) run(command, 'k', '$');
    expect(events).toEqual(['json.arrpop', 'json.del']);
  });

  test('RESP3 gets numbers and expanded values', () => {
    const { raw, connection } = withDocument('{"n":1,"o":{"t":true}}');
    connection.resp = 3;
    expect(raw('JSON.NUMINCRBY', 'k', '.n', '0.5')).toEqual([{ kind: 'double', text: '1.5' }]);
    expect(raw('JSON.TYPE', 'k', '.n')).toEqual(['number']);
    expect(raw('JSON.GET', 'k', 'FORMAT', 'EXPAND', '$.o')).toEqual([
      [{ kind: 'map', items: ['t', { kind: 'boolean', value: true }] }],
    ]);
  });

  test('a script can call them, and is told which modules the engine lacks', () => {
    const { run } = withDocument();
    const script = "return cjson.decode(redis.call('JSON.GET', KEYS[1], '$.stock[0].count'))[1]";
    expect(run('EVAL', script, '1', 'k')).toBe(4);
    expect(run('EVAL', "return redis.call('FT.SEARCH', 'i', '*')", '0')).toMatch(/'FT.SEARCH' is not implemented/);
    expect(run('ts.add', 'k', '*', '1')).toMatch(/'ts.add' is not implemented/);
    expect(run('JSON.GTE', 'k')).toMatch(/^ERR unknown command/);
  });

  test('random commands leave valid JSON, and never touch a copy', () => {
    const calls = anyCall(commandsOf('json'), {
      key: 'k',
      path: '$ . $..* $.stock $.stock[*] .stock[0].tags $..count $.x stock[1].price $..[0]',
      json: '1 2.5 null "s" [] [1,2] [0.5] {} {"id":null}',
    });
    fc.assert(
      fc.property(fc.array(calls, { maxLength: 20, size: 'max' }), (commands) => {
        const { run } = withDocument();
        run('COPY', 'k', 'copy');
        for (const argv of commands) run(...argv);
        expect(() => JSON.parse(run('JSON.GET', 'k') as string)).not.toThrow();
        expect(run('JSON.GET', 'copy')).toBe(SHOP);
      }),
      runs(200),
    );
  });
});
