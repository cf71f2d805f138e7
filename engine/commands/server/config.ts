import type { Bytes } from '../../../core/bytes';
import { mapReply, OK } from '../../../core/reply';
import { setNotifications } from '../../clients/notifications';
import type { Engine } from '../../engine';
import { badSubcommand, notImplemented, ReplyError, SYNTAX_ERROR } from '../../errors';
import { matchesGlob } from '../../glob';
import type { Settings } from '../../settings';
import type { Family } from '../handler';
import { FOREIGN_SETTING, OLD_NAMES, PARAMETERS, type Parameter } from './config-parameters';

function isSetting(name: string, engine: Engine): name is keyof Settings {
  return Object.hasOwn(engine.settings, name);
}

function currentName(word: Bytes): string {
  const name = word.toLowerCase();
  return OLD_NAMES.get(name) ?? name;
}

function currentValue(word: Bytes, engine: Engine): Bytes {
  const name = currentName(word);
  if (engine.cluster && name === 'cluster-enabled') return 'yes';
  if (engine.cluster && name === 'databases') return '1';
  if (name === 'port') return `${engine.clients.port}`;
  return (
    engine.tuning.get(name) ??
    engine.dialect.settingDefaults[name] ??
    PARAMETERS.get(name)?.initial ??
    `${engine.settings[name as keyof Settings]}`
  );
}

function failure(word: Bytes, reason: string): ReplyError {
  return new ReplyError(`ERR CONFIG SET failed (possibly related to argument '${word}') - ${reason}`);
}

function checkedValue(word: Bytes, value: Bytes, { parse, initial, fixed }: Parameter): Bytes {
  if (!parse) throw failure(word, "can't set immutable config");
  const parsed = parse(value);
  if (typeof parsed !== 'string') throw failure(word, parsed.refusal);
  if (fixed && parsed !== initial) throw notImplemented(`'${word}' with any value but '${initial}'`);
  return parsed;
}

export const CONFIG_COMMANDS: Family = {
  'config|get'(argv, { engine, dialect }) {
    if (argv.length > 3 && !dialect.severalSettings) throw badSubcommand(argv);
    const all = [...PARAMETERS.keys(), ...OLD_NAMES.keys()].filter((name) => !dialect.missingSettings.includes(name));
    const found = new Map<string, Bytes>();
    for (const pattern of argv.slice(2)) {
      // Redis gives a name that is no pattern back as it was typed.
      const literal = !/[[*?]/.test(pattern);
      for (const name of all) if (matchesGlob(pattern, name, true)) found.set(name, literal ? pattern : name);
    }
    return mapReply([...found.values()].flatMap((name) => [name, currentValue(name, engine)]));
  },

  'config|set'(argv, { engine, dialect }) {
    if (argv.length > 4 && !dialect.severalSettings) throw badSubcommand(argv);
    if (argv.length % 2 === 1) throw SYNTAX_ERROR;
    const changes = new Map<string, [typed: Bytes, value: Bytes]>();
    for (let at = 2; at < argv.length; at += 2) {
      const word = argv[at];
      const parameter = dialect.missingSettings.includes(word.toLowerCase())
        ? undefined
        : PARAMETERS.get(currentName(word));
      if (!parameter && FOREIGN_SETTING.test(currentName(word))) throw notImplemented(`the setting '${word}'`);
      if (!parameter) throw new ReplyError(`ERR Unknown option or number of arguments for CONFIG SET - '${word}'`);
      if (changes.has(word.toLowerCase())) throw failure(word, 'duplicate parameter');
      changes.set(word.toLowerCase(), [argv[at + 1], checkedValue(word, argv[at + 1], parameter)]);
    }
    for (const [word, [typed, value]] of changes) {
      const name = currentName(word);
      engine.tuning.set(name, value);
      if (isSetting(name, engine)) engine.settings[name] = Number(value);
      // What CONFIG GET shows leaves some letters out.
      if (name === 'notify-keyspace-events') setNotifications(engine, typed);
    }
    return OK;
  },

  'config|resetstat'(_, { engine }) {
    engine.statistics.reset();
    engine.clients.opened = 0;
    engine.scripting.scripts.evictions = 0;
    return OK;
  },

  'config|rewrite'() {
    throw new ReplyError('ERR The server is running without a config file');
  },
};
