// How each client library takes a script, its keys and its arguments.
import { cached } from '../../cached';

/**
 * The parameters of a method, in order, with a space between them. `?` ends one that may be left out, `!` a list that
 * must be written out, and `=NAME` gives the keyword that it may be passed under.
 *
 * - `script`: the text, the SHA1 or the script object. For `FCALL`, the function's name.
 * - `keys`, `args`: a list of them. `all` is one list of both, which `count` parts.
 * - `...keys`, `...args`, `...all`: the same, as all the remaining arguments.
 * - `key`: one key, where the client wants something else.
 * - `options`: an object with `keys` and `arguments`. `named`: an object with a member for each `@name`.
 * - `definition`: an object with the script and its key count. `name`: the method that the script becomes.
 * - A word of `MARKERS`: an argument that matches its pattern. `_`: any argument.
 */
export type Form = string;

export const MARKERS: Record<string, RegExp> = {
  context: /ctx|context/i,
  output: /OutputType|^(?:BOOLEAN|INTEGER|MULTI|STATUS|VALUE|OBJECT)$/,
  mode: /READ_(?:ONLY|WRITE)$|[mM]ode$/,
  serializer: /serializer/i,
  load: /^['":]load['"]?$/i,
  eval: /^b?['":](?:eval(?:sha)?|fcall)(?:_ro)?['"]?$/i,
};

/** A pattern for the names of some methods, and the forms that they have. The first form that fits is taken. */
export type Methods = [names: string, ...forms: Form[]];

export interface Client {
  name: string;
  grammars: string[];
  /** In a file that imports the client. */
  mark: RegExp;
  /** Its methods have common names, so they are looked for only in a file that matches this. */
  hint?: RegExp;
  /** Where a value that is a list is sent as its items: anywhere, or only as the one value of a `...` parameter. */
  spreads?: 'any' | 'lone';
  /** The methods of a connection that send a script. */
  sends?: Methods[];
  /** The functions that make an object of a script. Their patterns are for `owner.name`. */
  registers?: Methods[];
  /** The methods of that object. With the empty name, the object is called itself. */
  runs?: Methods[];
  /** The forms of other clients that its `sends` accept with no error from a compiler, and what to write instead. */
  misreads?: { forms: Form[]; usage: string };
}

const JS = ['javascript', 'typescript', 'tsx'];
const JVM = ['java', 'kotlin', 'scala'];

const COUNTED = 'script count ...all';
const NO_COUNT = 'script key ...all';
const COUNTED_LISTS = 'script count keys! args?';
const LISTS = 'script keys! args?';

export const CLIENTS: Client[] = [
  {
    name: 'ioredis',
    grammars: JS,
    mark: /['"]io(?:redis|valkey)(?:-mock)?['"]/,
    spreads: 'any',
    sends: [['(?:eval(?:sha)?|fcall)(?:_ro)?(?:Buffer)?', COUNTED]],
    registers: [['.*\\.defineCommand', 'name definition']],
    runs: [['', '...all']],
    misreads: {
      forms: ['script options', 'script keys! args', NO_COUNT],
      usage: 'a key count, and then each key and argument',
    },
  },
  {
    name: 'node-redis',
    grammars: JS,
    mark: /(?:from|require\(|import\()\s*['"](?:npm:)?(?:redis|@redis\/client|@node-redis\/client)['"]/,
    sends: [['(?:eval(?:Sha)?|fCall)(?:Ro)?|(?:EVAL(?:SHA)?|FCALL)(?:_RO)?', 'script options?']],
    registers: [['.*\\.defineScript', 'definition']],
    runs: [['', '...all']],
    misreads: { forms: [COUNTED, LISTS, NO_COUNT], usage: '`{ keys: [...], arguments: [...] }`' },
  },
  {
    name: 'redis-py',
    grammars: ['python'],
    mark: /^\s*(?:import|from) (?:redis|valkey)\b/m,
    sends: [['(?:eval(?:sha)?|fcall)(?:_ro)?', 'script=script count=numkeys ...all']],
    registers: [
      ['.*\\.register_script', 'script=script'],
      ['.*\\.(?:Async)?Script', '_=registered_client script=script'],
    ],
    runs: [['', 'keys?=keys args?=args _?=client']],
    misreads: {
      forms: ['script keys?=keys args?=args', 'script count=numkeys keys!=keys args?=args', NO_COUNT],
      usage: 'a key count, and then each key and argument',
    },
  },
  {
    name: 'go-redis',
    grammars: ['go'],
    mark: /go-redis\//,
    spreads: 'lone',
    // Before version 8 there is no context.
    sends: [
      [
        '(?:Eval(?:Sha)?|FCall)(?:R[Oo])?',
        'context script keys ...args',
        '_ script keys! ...args',
        'script keys! ...args',
      ],
    ],
    registers: [['\\w*(?:[rR]ed|valkey)\\w*\\.NewScript(?:ServerSHA)?', 'script']],
    runs: [['(?:Run|Eval|EvalSha)(?:RO)?', 'context _ keys ...args', '_ keys! ...args', '_ _ keys! ...args']],
  },
  {
    name: 'redigo',
    grammars: ['go'],
    mark: /\/redigo\//,
    hint: /redigo/,
    registers: [['\\w*[rR]ed\\w*\\.NewScript', 'count script']],
    runs: [
      ['Do|Send|SendHash', '_ ...all'],
      ['DoContext', '_ _ ...all'],
    ],
  },
  {
    name: 'Lettuce',
    grammars: JVM,
    mark: /io\.lettuce\./,
    spreads: 'lone',
    sends: [['(?:eval(?:sha)?|fcall)(?:ReadOnly)?', 'script output keys ...args', 'script output ...keys']],
  },
  {
    name: 'Redisson',
    grammars: JVM,
    mark: /org\.redisson\./,
    spreads: 'lone',
    sends: [['eval(?:Sha)?(?:Async)?', 'mode script _', 'mode script _ keys ...args', '_ mode script _ keys ...args']],
  },
  {
    name: 'Spring Data Redis',
    grammars: JVM,
    mark: /springframework\.data\.redis\./,
    hint: /[rR]edis(?:Template|Operations|Script|Connection)|springframework\.data\.redis/,
    spreads: 'lone',
    sends: [
      ['execute(?:AsFlow)?', 'script serializer _ keys ...args', 'script keys? ...args'],
      ['eval(?:Sha)?', 'script _ count ...all'],
    ],
    registers: [['.*\\.(?:Default)?RedisScript|(?:\\w+\\.)*RedisScript\\.of', 'script _?']],
  },
  {
    name: 'Jedis',
    grammars: JVM,
    mark: /redis\.clients\.jedis/,
    spreads: 'lone',
    sends: [['(?:eval(?:sha)?|fcall)(?:Readonly)?', 'script', COUNTED, 'script keys args']],
  },
  {
    name: 'redis-rb',
    grammars: ['ruby'],
    mark: /require ['"]redis['"]|(?<![\w:])(?:::)?Redis\.(?:new|current)/,
    spreads: 'any',
    sends: [['eval(?:sha)?', 'script keys?=keys args?=argv']],
    misreads: { forms: [COUNTED, 'script keys?=keys args?=args'], usage: '`keys: [...], argv: [...]`' },
  },
  {
    name: 'StackExchange.Redis',
    grammars: ['c-sharp'],
    mark: /StackExchange\.Redis|\bIDatabase\b/,
    sends: [
      [
        'ScriptEvaluate(?:ReadOnly)?(?:Async)?',
        'script=script named=parameters _?=flags',
        'script=script keys?=keys args?=values _?=flags',
      ],
    ],
    registers: [['LuaScript\\.Prepare', 'script']],
    runs: [['Evaluate(?:Async)?', '_=db named=ps _?=withKeyPrefix _?=flags']],
  },
  {
    name: 'phpredis',
    grammars: ['php'],
    mark: /(?<![\w\\])\\Redis(?:Cluster)?\b(?!\\)|new Redis(?:Cluster)?\b|^use Redis(?:Cluster)?;|[(, ]Redis(?:Cluster)? \$/m,
    sends: [
      ['eval(?:[sS]ha)?(?:_ro)?', 'script=script all?=args count?=num_keys'],
      ['fcall(?:_ro)?', 'script=fn keys?=keys args?=args'],
    ],
    misreads: {
      forms: [COUNTED, 'script keys! args!'],
      usage: 'one array of keys and arguments, and then the key count',
    },
  },
  {
    // Laravel's connections take this form, whichever client is behind them.
    name: 'Predis',
    grammars: ['php'],
    mark: /\bPredis\\|Illuminate\\(?:Support\\Facades\\|Contracts\\)?Redis\b/,
    sends: [
      ['eval(?:[sS]ha)?', COUNTED],
      ['eval(?:sha)?_ro', 'script keys ...args'],
    ],
    misreads: {
      forms: ['script all! count?', COUNTED_LISTS, NO_COUNT],
      usage: 'a key count, and then each key and argument',
    },
  },
  {
    // Its keys and arguments are a chain of `.key()` and `.arg()` before the method.
    name: 'the redis crate',
    grammars: ['rust'],
    mark: /\bredis::/,
    spreads: 'any',
    registers: [['(?:.*\\.)?Script\\.new', 'script']],
    runs: [['invoke(?:_async)?', '_']],
  },
];

/** Most clients can also send any command as its words. */
export const RAW_COMMAND: Client = {
  name: 'the client',
  grammars: [],
  mark: /(?!)/,
  spreads: 'any',
  sends: [['Do|Send|cmd|sendCommand|call|execute_command|rawCommand', `eval ${COUNTED}`, `context eval ${COUNTED}`]],
};

/** The methods that take a script and give its SHA1. */
export const LOADS: Methods[] = [
  ['script_?[lL]oad(?:Async)?|ScriptLoad(?:Async)?|SCRIPT_LOAD', 'context script', 'script _?'],
  ['script', 'load script'],
  ['Do|call|execute_command|rawCommand', '_ load script', 'context _ load script'],
];

const patterns = new Map<string, RegExp>();

/** The forms of a method, if it is among these. */
export function formsOf(methods: Methods[] | undefined, name: string): Form[] {
  return (methods ?? []).flatMap(([names, ...forms]) =>
    cached(patterns, names, () => new RegExp(`^(?:${names})$`)).test(name) ? forms : [],
  );
}

export function clientsFor(grammar: string): Client[] {
  return CLIENTS.filter(({ grammars }) => grammars.includes(grammar));
}
