// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are templates of other programs
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { toBytes } from '../../../core/bytes';
import { locateSpan } from '../../../core/script/locations';
import { projectSources, SourceMatcher } from '../../../core/source-map/source-matcher';
import { mapCode } from '../../../engine/lua/code-map';
import { runs } from '../../support/runs';

const ROOT = path.resolve('/no/such/project');

/** For each reading, the place of each statement that was sent. One with no source is `?`. */
function places(files: Record<string, string>, sent: string, withColumns = false) {
  const texts = new Map(Object.entries(files).map(([name, text]) => [path.join(ROOT, name), text]));
  const matcher = new SourceMatcher(projectSources([...texts.keys()], (file) => texts.get(file)));
  const bytes = toBytes(sent);
  const statements = mapCode(bytes).statements.filter(({ kind }) => kind !== 'end');
  return matcher.match(bytes).map((script) => {
    expect(script.bytes).toBe(bytes);
    const spans = statements.map(({ start, end }) => locateSpan(script, start, end));
    const name = (file) => path.relative(ROOT, file).replaceAll(path.sep, '/');
    return spans
      .map(({ file, line, column }) =>
        file === script.sentSource ? '?' : `${name(file)}:${line}${withColumns ? `:${column}` : ''}`,
      )
      .join(' ');
  });
}

const TAKE = "-- Takes from a stock.\nlocal left = redis.call('DECRBY', KEYS[1], ARGV[1])\n\nreturn left -- café\n";
const TAKE_SENT = "local left = redis.call('DECRBY', KEYS[1], ARGV[1]) return left";
const HELPER = 'local function double(n)\n  return n * 2\nend\n';

describe('matches', () => {
  test('a script without its comments and line ends', () => {
    expect(places({ 'take.lua': TAKE }, TAKE_SENT.replace(' return', ';return'))).toEqual(['take.lua:2 take.lua:4']);
  });

  test('a helper that is pasted before it, and a part that has no source', () => {
    const files = { 'take.lua': TAKE, 'lib/helper.lua': HELPER };
    expect(places(files, `${HELPER} local limit = 5 ${TAKE}`)).toEqual([
      'lib/helper.lua:1 lib/helper.lua:2 ? take.lua:2 take.lua:4',
    ]);
  });

  test.each(['-- $include(h.lua)', "<%= include_partial 'h.lua' %>", '{{> h}}', '#include "h.lua"', '__HELPERS__'])(
    'an include that is written %s',
    (directive) => {
      const files = { 'a.lua': `local n = 1\n${directive}\nreturn double(n)`, 'h.lua': HELPER };
      expect(places(files, `local n = 1\n${HELPER}\nreturn double(n)`)).toEqual(['a.lua:1 h.lua:1 h.lua:2 a.lua:3']);
    },
  );

  test.each(['%d', '{{ limit }}', '${limit}', '{limit}', 'LIMIT', '__limit__', '@limit', '<%= limit %>'])(
    'values that are filled in for %s',
    (mark) => {
      const text = (value, inString) =>
        `local n = redis.call('INCR', 'a:${inString}:b')\nif n > ${value} then\nreturn 0 end`;
      const files = { 'a.lua': text(mark, mark === 'LIMIT' ? 'x' : mark) };
      expect(places(files, text('-10', 'x'))).toEqual(['a.lua:1 a.lua:2 a.lua:3']);
    },
  );

  test('a string with interpolated values', () => {
    const host = "const s = `\n${helpers}\nlocal n = redis.call('INCR', '${prefix}:n')\nreturn n > ${max}`;";
    const sent = `${HELPER}local n = redis.call('INCR', 'app:n') return n > 2 * 5`;
    expect(places({ 'app.js': host, 'h.lua': HELPER }, sent)).toEqual(['h.lua:1 h.lua:2 app.js:3 app.js:4']);
  });

  test('an include that starts as the code after it does', () => {
    const files = { 'a.lua': 'local n = 0\n-- more\nn = n + 1', 'b.lua': 'n = n + 1\nn = n * 2' };
    expect(places(files, 'local n = 0 n = n + 1 n = n * 2 n = n + 1')).toEqual(['a.lua:1 b.lua:1 b.lua:2 a.lua:3']);
  });

  test('a file that is included twice', () => {
    const files = { 'a.lua': 'local n = 0\n-- twice\nreturn n', 'b.lua': 'n = n + 1\n-- then\nn = n * 2' };
    const sent = `local n = 0 ${'n = n + 1 n = n * 2 '.repeat(2)} return n`;
    expect(places(files, sent)).toEqual(['a.lua:1 b.lua:1 b.lua:3 b.lua:1 b.lua:3 a.lua:3']);
  });

  test('one statement that needs a helper with no source, and a short helper of a script with none', () => {
    expect(places({ 'a.lua': 'return double(#KEYS)' }, `${HELPER}return double(#KEYS)`)).toEqual(['? ? a.lua:1']);
    const one = 'local function one() return 1 end';
    expect(places({ 'one.lua': one }, `${one} return one()`)).toEqual(['one.lua:1 one.lua:1 ?']);
  });

  test('a long script that repeats itself', () => {
    const [found] = places({ 'a.lua': '-- again\nx = 1\n'.repeat(1000) }, 'x = 1 '.repeat(1000));
    expect(found).toBe(Array.from({ length: 1000 }, (_, at) => `a.lua:${2 * at + 2}`).join(' '));
  });

  test('the parts of a script before the file that a build made of them', () => {
    const files = { 'built.lua': HELPER + TAKE, 'take.lua': TAKE, 'h.lua': HELPER };
    expect(places(files, HELPER + TAKE)).toEqual([
      'h.lua:1 h.lua:2 take.lua:2 take.lua:4',
      'built.lua:1 built.lua:2 built.lua:5 built.lua:7',
    ]);
  });

  test('each copy of a script, with the helper that is nearest to it', () => {
    const files = { 'x/take.lua': TAKE, 'x/h.lua': HELPER, 'y/take.lua': TAKE, 'y/lib/h.lua': HELPER };
    expect(places(files, HELPER + TAKE)).toEqual([
      'x/h.lua:1 x/h.lua:2 x/take.lua:2 x/take.lua:4',
      'y/lib/h.lua:1 y/lib/h.lua:2 y/take.lua:2 y/take.lua:4',
    ]);
  });
});

describe('does not match', () => {
  test.each([
    ['another command', TAKE_SENT.replace('DECRBY', 'INCRBY'), '? ?'],
    ['a statement more in the middle', TAKE_SENT.replace('return', 'left = 1 return'), '? ? ?'],
    ['a longer expression', `${TAKE_SENT} + 1`, '? ?'],
    ['only the start', TAKE_SENT.replace(' return left', ''), '?'],
  ])('a script with %s', (_, sent, expected) => {
    expect(places({ 'take.lua': TAKE }, sent)).toEqual([expected]);
  });

  test('a single statement that an unknown script has too', () => {
    const get = "return redis.call('HGET', KEYS[1], ARGV[1])";
    expect(places({ 'get.lua': get }, `if ARGV[2] then ${get} end`)).toEqual(['? ?']);
  });

  test('a string that an unknown script has added to, unless that only declares', () => {
    const files = { 'a.js': `const take = \`${TAKE_SENT}\`;` };
    expect(places(files, `redis.call('PING') ${TAKE_SENT}`)).toEqual(['? ? ?']);
    expect(places(files, `local limit = 5 ${TAKE_SENT}`)).toEqual(['? a.js:1 a.js:1']);
  });

  test('a string that an unknown script starts with a command of its own', () => {
    const files = { 'a.js': `const take = \`${TAKE_SENT}\`;` };
    expect(places(files, `local old = tonumber(redis.call('GET', KEYS[2])) ${TAKE_SENT}`)).toEqual(['? ? ?']);
  });

  test.each([
    ['-- Now take it.', "redis.call('DEL', KEYS[2])", '? ? ? ?'],
    ['-- Now take it.', "local old = redis.call('GET', KEYS[2])", '? ? ? ?'],
    ['-- Now take it.', 'local limit = 5', 'a.lua:1 ? a.lua:3 a.lua:4'],
    ['-- $include(gone.lua)', "redis.call('DEL', KEYS[2])", 'a.lua:1 ? a.lua:3 a.lua:4'],
    ['-- CHECKS', "redis.call('DEL', KEYS[2])", 'a.lua:1 ? a.lua:3 a.lua:4'],
  ])('a sibling with a step more, unless a build may have put it there: %s %s', (comment, step, expected) => {
    const text = (middle) => `if ARGV[1] then\n${middle}\n${TAKE_SENT.replace(' return', '\nreturn')} end`;
    expect(places({ 'a.lua': text(comment) }, text(step))).toEqual([expected]);
  });

  test('a template that is nearly all hole', () => {
    expect(places({ 'a.js': 'r.eval(`return redis.call(${command})`)' }, TAKE_SENT)).toEqual(['? ?']);
  });

  test('a helper that two files hold, where nothing says which', () => {
    expect(places({ 'take.lua': TAKE, 'p.lua': HELPER, 'q.lua': HELPER }, HELPER + TAKE)).toEqual([
      '? ? take.lua:2 take.lua:4',
    ]);
  });
});

test('a script that is split, reordered by includes, stripped and rejoined has each statement in its own place', () => {
  // Few forms, so that files share much of their text. Only the first statement of a file is its own.
  const forms = ['n = n + 1', "redis.call('SET', KEYS[1], n)", 'local s = "é -- no comment"', 'local t = { n, [[x]] }'];
  const line = fc.record({
    code: fc.constantFrom(...forms),
    indent: fc.constantFrom('', '  ', '\t'),
    after: fc.constantFrom('', '', ' -- why', '\n', '\n--[[ a\nnote ]]', ';'),
  });
  const file = fc.record({ lines: fc.array(line, { maxLength: 5 }), parent: fc.nat(), at: fc.nat() });
  const assembly = fc.record({
    directive: fc.constantFrom('--- @include "NAME"', '-- $include(NAME.lua)', '<%= partial "NAME" %>'),
    hoists: fc.boolean(),
    joint: fc.constantFrom('\n', ' ', '\r\n\r\n', '; '),
  });
  fc.assert(
    fc.property(fc.array(file, { minLength: 1, maxLength: 6 }), assembly, (parts, { directive, hoists, joint }) => {
      const files: Record<string, string> = {};
      const expand = (index: number): { code: string; place: string }[] => {
        const lines = [{ code: `local own${index} = ${index}`, indent: '', after: '' }, ...parts[index].lines];
        const name = `f${index}.lua`;
        const [before, sent] = [[], []];
        files[name] = '';
        for (const [at, { code, indent, after }] of lines.entries()) {
          for (const [child, part] of parts.entries()) {
            if (child === 0 || part.parent % child !== index || part.at % lines.length !== at) continue;
            files[name] += `${directive.replace('NAME', `f${child}`)}\n`;
            if (hoists) before.unshift(...expand(child));
            else sent.push(...expand(child));
          }
          sent.push({ code, place: `${name}:${files[name].split('\n').length}:${indent.length + 1}` });
          files[name] += `${indent}${code}${after}\n`;
        }
        return [...before, ...sent];
      };
      const sent = expand(0);
      const [first] = places(files, sent.map(({ code }) => code).join(joint), true);
      expect(first).toBe(sent.map(({ place }) => place).join(' '));
    }),
    runs(300),
  );
});
