import type { Bytes } from '../../core/bytes';
import { mapReply, OK, type Reply, setReply, statusReply } from '../../core/reply';
import { SCRIPT_FLAGS } from '../../core/script/shebang';
import { busyError } from '../clients/admission';
import type { Family, Handler } from '../commands/handler';
import type { Connection } from '../connection';
import { ReplyError } from '../errors';
import { matchesGlob } from '../glob';
import { dumpLibraries, readLibraries } from '../rdb/libraries';
import { hasFlushMode } from './eval-commands';
import { type Library, type LibraryFunction, RESTORE_POLICIES } from './libraries';
import { keyCount, runScript } from './run';

function callFunction(readOnly: boolean): Handler {
  return (argv: Bytes[], connection: Connection): Reply => {
    const found = connection.engine.scripting.libraries.find(argv[1]);
    if (!found) throw new ReplyError('ERR Function not found');
    return runScript(found, argv, keyCount(argv, 'ERR Bad number of keys provided'), connection, readOnly);
  };
}

function load(argv: Bytes[], { engine }: Connection): Reply {
  const options = argv.slice(2, -1);
  const unknown = options.find((option) => option.toLowerCase() !== 'replace');
  if (unknown !== undefined) throw new ReplyError(`ERR Unknown option given: ${unknown}`);
  return engine.scripting.libraries.load(argv[argv.length - 1], options.length > 0);
}

function describeFunction({ functionName, description, flags }: LibraryFunction): Reply {
  const named = SCRIPT_FLAGS.filter((flag) => flags.includes(flag)).map(statusReply);
  return mapReply(['name', functionName, 'description', description ?? null, 'flags', setReply(named)]);
}

function describeLibrary({ name, source, functions }: Library, withCode: boolean): Reply {
  const code = withCode ? ['library_code', source] : [];
  return mapReply(['library_name', name, 'engine', 'LUA', 'functions', functions.map(describeFunction), ...code]);
}

function list(argv: Bytes[], { engine }: Connection): Reply {
  let withCode = false;
  let pattern: Bytes | undefined;
  for (let at = 2; at < argv.length; at++) {
    const option = argv[at].toLowerCase();
    if (option === 'withcode' && !withCode) withCode = true;
    else if (option !== 'libraryname' || pattern !== undefined)
      throw new ReplyError(`ERR Unknown argument ${argv[at]}`);
    else if (++at < argv.length) pattern = argv[at];
    else throw new ReplyError('ERR library name argument was not given');
  }
  return [...engine.scripting.libraries.byName.values()]
    .filter(({ name }) => matchesGlob(pattern ?? '*', name, true))
    .map((library) => describeLibrary(library, withCode));
}

function checkAtMost(count: number, argv: Bytes[]): void {
  if (argv.length <= count) return;
  throw new ReplyError(`ERR unknown subcommand or wrong number of arguments for '${argv[1]}'. Try FUNCTION HELP.`);
}

function dump(_: Bytes[], { engine, dialect }: Connection): Reply {
  const sources = [...engine.scripting.libraries.byName.values()].map(({ source }) => source);
  return dumpLibraries(sources, dialect.rdbVersion);
}

function restore(argv: Bytes[], connection: Connection): Reply {
  checkAtMost(4, argv);
  const policy = RESTORE_POLICIES.find((name) => name === (argv[3]?.toLowerCase() ?? 'append'));
  if (!policy) throw new ReplyError('ERR Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.');
  connection.engine.scripting.libraries.restore(readLibraries(argv[2], connection), policy);
  return OK;
}

function flush(argv: Bytes[], { engine }: Connection): Reply {
  checkAtMost(3, argv);
  if (!hasFlushMode(argv)) throw new ReplyError('ERR FUNCTION FLUSH only supports SYNC|ASYNC option');
  engine.scripting.libraries.flush();
  return OK;
}

/** A client can ask during a function that is busy, but not during a script. */
function stats(_: Bytes[], { engine }: Connection): Reply {
  const {
    running: run,
    counts: { libraries, functions },
  } = engine.scripting;
  if (run && run.functionName === undefined) throw new ReplyError(busyError(run));
  const elapsed = Math.floor(engine.clock() - engine.time);
  const running = run ? mapReply(['name', run.functionName ?? '', 'command', run.argv, 'duration_ms', elapsed]) : null;
  const counts = mapReply(['libraries_count', libraries, 'functions_count', functions]);
  return mapReply(['running_script', running, 'engines', mapReply(['LUA', counts])]);
}

export const FUNCTION_COMMANDS: Family = {
  fcall: callFunction(false),
  fcall_ro: callFunction(true),
  'function|load': load,
  'function|list': list,
  'function|flush': flush,
  'function|dump': dump,
  'function|restore': restore,
  'function|stats': stats,
  'function|delete'(argv: Bytes[], { engine }: Connection): Reply {
    if (!engine.scripting.libraries.delete(argv[2])) throw new ReplyError('ERR Library not found');
    return OK;
  },
};
