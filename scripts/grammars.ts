// Writes the injection grammars in syntaxes/. Run it with `npx tsx scripts/grammars.ts`.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { apiMembers } from '../core/lua/api';
import { SCRIPT_FLAGS } from '../core/script/shebang';
import { KEYWORDS } from '../core/script/tokens';

const r = String.raw;
const scope = (name: string): { name: string } => ({ name: `${name}.redis-lua` });
const NOT_A_FIELD = r`(?<![\w:]|(?<!\.)\.)`;

function members(kind: string): string {
  const entries = apiMembers('redis').filter((entry) => entry.kind === kind);
  return entries.map(({ name }) => name.slice('redis.'.length)).join('|');
}

/**
 * VS Code pairs brackets everywhere but in scopes that have the word `string` or `comment`. We often see only a part of
 * a script, so its brackets must stay out of the host's pairs, as those of any other string do.
 */
const PUNCTUATION = scope('punctuation.in.string');

/** `quote` matches the quotes that a Lua string may have there. */
function redisPatterns(quote: string, bracket: object = {}): object[] {
  return [
    {
      match: r`${NOT_A_FIELD}(?:(redis|server)\.(p?call)|(rcall))\s*(\()\s*(${quote})([A-Za-z][\w.-]*)(\5)`,
      captures: {
        1: scope('support.class'),
        2: scope('support.function'),
        3: scope('support.function'),
        4: bracket,
        5: scope('string.quoted'),
        6: scope('keyword.other.command'),
        7: scope('string.quoted'),
      },
    },
    {
      match: r`${NOT_A_FIELD}(redis|server)\.(?:(${members('function')})|(${members('value')}))\b`,
      captures: { 1: scope('support.class'), 2: scope('support.function'), 3: scope('support.constant') },
    },
    { match: r`${NOT_A_FIELD}(?:KEYS|ARGV)\b`, ...scope('variable.language') },
    { match: r`${NOT_A_FIELD}(?:cjson|cmsgpack|struct)(?=\.)`, ...scope('support.class') },
  ];
}

function shebang(start: string, rest: string): object {
  const patterns = [
    { match: r`\b(?:flags|name)(?==)`, ...scope('entity.other.attribute-name') },
    { match: r`\b(?:${SCRIPT_FLAGS.join('|')})\b`, ...scope('support.constant.flag') },
  ];
  const captures = { 1: scope('keyword.control.directive'), 2: { patterns } };
  return { match: r`${start}(#!lua)\b(${rest}*)`, captures, ...scope('meta.shebang') };
}

const LUA_FILES = {
  injectionSelector: 'L:source.lua -comment -string',
  patterns: [
    shebang('^', '.'),
    {
      match: r`^\s*(---?)\s*(@include)\s*("[^"]*"|'[^']*')`,
      captures: { 1: scope('comment.line'), 2: scope('keyword.control.import'), 3: scope('string.quoted') },
    },
    ...redisPatterns(`["']`),
  ],
};

/** A grammar sees one line at a time, so a string is taken as Lua from its first line that can be nothing else. */
const SCRIPT_START = [
  r`(?:^|(?<=["'\x60]))(?=\s*(?:#!lua\b|local\s+(?:function\s|\w+(?:\s*,\s*\w+)*\s+=)))`,
  r`(?:^|(?<=["'\x60]))(?=\s*(?:--|(?:if|elseif|return|for|while|local)\b)[^\x60]{0,200}?(?:\b(?:KEYS|ARGV)\[|\b(?:redis|server)\.p?call\())`,
  r`(?=\b(?:redis|server)\.p?call\(\\?["'])`,
].join('|');

/** Code that the host fills in, where a quote may stand that does not end the string. */
const INTERPOLATION = r`[$#]?\{(?=[^}]*")`;

/**
 * No pattern within may pass `stop`, where the string may end. From there the host's own grammar reads on, so a wrong
 * guess of ours never colours the rest of the file.
 */
function hostStrings(scopes: string[], stop: string, quote: string, lineStop = '(?!)', place = ''): object {
  const character = r`(?:\\(?!"").|(?!${stop}).)`;
  const keywords = [...KEYWORDS].filter((word) => !/^(?:true|false|nil)$/.test(word)).join('|');
  const inner = [
    shebang('', r`(?:(?!${stop})[^\\])`),
    { match: r`--(?:(?!\\n)${character})*`, ...scope('comment.line.double-dash') },
    ...redisPatterns(quote, PUNCTUATION),
    { match: r`(?!${stop})(${quote})(?:(?!\1)${character})*(?:(?!${stop})\1)?`, ...scope('string.quoted') },
    { match: r`\\(?!"").`, ...scope('constant.character.escape') },
    { match: r`[$#]\{[^{}"'\x60]*\}`, ...scope('variable.other.interpolation') },
    { match: r`(?:${keywords})\b`, ...scope('keyword.control') },
    { match: r`(?:true|false|nil)\b`, ...scope('constant.language') },
    { match: r`\d[\w.]*`, ...scope('constant.numeric') },
    { match: r`[A-Za-z_]\w*(?=\s*\()`, ...scope('entity.name.function') },
    { match: r`[A-Za-z_]\w*`, ...scope('variable.other') },
    { match: r`[(){}\[\]<>]`, ...PUNCTUATION },
  ];
  const end = `(?=${stop})|${lineStop}`;
  return {
    injectionSelector: scopes
      .map((name) => `L:${name} -meta.embedded.block.redis-lua -meta.template.expression`)
      .join(', '),
    patterns: [{ begin: `${place}(?:${SCRIPT_START})`, end, patterns: inner, ...scope('meta.embedded.block') }],
  };
}

const pythonStrings = (lines: string): string[] =>
  ['quoted', 'quoted.binary', 'quoted.raw', 'quoted.raw.binary', 'regexp.quoted'].map(
    (kind) => `string.${kind}.${lines}.python`,
  );
const quotedIn = (kind: string, languages: string[]): string[] =>
  languages.map((name) => `string.quoted.${kind}.${name}`);

const GRAMMARS: Record<string, object> = {
  lua: LUA_FILES,
  backtick: hostStrings(['string.template', 'string.quoted.raw.go'], r`\x60|\$\{(?![^{}"'\x60]*\})`, `["']`),
  triple: hostStrings(
    [
      ...pythonStrings('multi'),
      'string.quoted.triple.java',
      'string.quoted.triple.scala',
      'string.quoted.double.heredoc.elixir',
      'string.quoted.other.sigil.heredoc',
    ],
    `"""|'''`,
    `["']`,
  ),
  double: hostStrings(
    quotedIn('double', [
      'js',
      'ts',
      'tsx',
      'go',
      'interpolated.ruby',
      'java',
      'cs',
      'php',
      'rust',
      'kotlin',
      'scala',
      'elixir',
      'c',
      'cpp',
      'lua',
    ]),
    `"|${INTERPOLATION}`,
    r`'|\\"`,
  ),
  single: hostStrings(quotedIn('single', ['js', 'ts', 'tsx', 'ruby', 'php']), "'", r`"|\\'`),
  raw: hostStrings(['string.quoted.double.raw'], r`\)\w*"`, `["']`),
  bracket: hostStrings(['string.quoted.other.multiline.lua'], r`\]=*\]`, `["']`),
  // Python's grammar names both kinds of quote alike.
  python: hostStrings(pythonStrings('single'), `["']`, r`\\["']`, '$'),
  // All f-strings have one scope, so only the place tells one in triple quotes.
  fstring: hostStrings(['meta.fstring.python'], `"""|'''`, `["']`, undefined, `(?:^|(?<="""|'''))`),
  // A script in a long string of another Lua program, such as OpenResty's.
  long: hostStrings(['string.quoted.other.multiline.lua'], r`\]=*\]`, `["']`),
  heredoc: hostStrings(
    ['string.unquoted.heredoc.php', 'string.unquoted.nowdoc.php', 'string.unquoted.heredoc.ruby'],
    '(?!)',
    `["']`,
    r`^(?=\s*(?:[A-Z_][A-Z\d_]*\b(?!\[)|(?!(?:${[...KEYWORDS].join('|')})\b)\w+\s*(?:[;,)]|$)))`,
  ),
};

for (const [name, grammar] of Object.entries(GRAMMARS)) {
  const json = JSON.stringify({ scopeName: `redis-lua.${name}`, ...grammar }, null, 2);
  writeFileSync(path.join(__dirname, '..', 'syntaxes', `${name}.injection.json`), `${json}\n`);
}
