import type { Bytes } from '../../core/bytes';
import { OK, type Reply } from '../../core/reply';
import { busyError } from '../clients/admission';
import type { Family, Handler } from '../commands/handler';
import type { Connection } from '../connection';
import { notImplemented, ReplyError } from '../errors';
import { NOT_BUSY } from '../watchdog';
import { keyCount, runScript } from './run';

/** SCRIPT KILL or FUNCTION KILL. Other clients are served during a script only once it counts as busy. */
function kill(ofFunction: boolean): Handler {
  return (_, { engine: { busy } }) => {
    if (!busy) throw new ReplyError(NOT_BUSY);
    if (busy.run.wrote) {
      throw new ReplyError(
        'UNKILLABLE Sorry the script already executed write commands against the dataset. You can either wait the script termination or kill the server in a hard way using the SHUTDOWN NOSAVE command.',
      );
    }
    if (ofFunction !== (busy.run.functionName !== undefined)) throw new ReplyError(busyError(busy.run));
    busy.killed = true;
    return OK;
  };
}

const SHA_LENGTH = 40;
const NO_SCRIPT = new ReplyError('NOSCRIPT No matching script. Please use EVAL.');

function evaluate(readOnly: boolean): Handler {
  return (argv: Bytes[], connection: Connection): Reply => {
    const { scripts } = connection.engine.scripting;
    const count = keyCount(argv);
    const script = scripts.add(argv[1], 'eval');
    scripts.touch(script);
    return runScript(script, argv, count, connection, readOnly);
  };
}

function evaluateSha(readOnly: boolean): Handler {
  return (argv: Bytes[], connection: Connection): Reply => {
    const { scripts } = connection.engine.scripting;
    if (argv[1].length !== SHA_LENGTH) throw NO_SCRIPT;
    const count = keyCount(argv);
    const script = scripts.bySha.get(argv[1].toLowerCase());
    if (!script) throw NO_SCRIPT;
    scripts.touch(script);
    return runScript(script, argv, count, connection, readOnly);
  };
}

export function hasFlushMode(argv: Bytes[]): boolean {
  return argv.length === 2 || (argv.length === 3 && /^a?sync$/i.test(argv[2]));
}

export const EVAL_COMMANDS: Family = {
  eval: evaluate(false),
  eval_ro: evaluate(true),
  evalsha: evaluateSha(false),
  evalsha_ro: evaluateSha(true),
  'script|kill': kill(false),
  'function|kill': kill(true),
  'script|load': (argv: Bytes[], { engine }: Connection): Reply => engine.scripting.scripts.add(argv[2], 'load').sha,
  'script|show'([, , sha]: Bytes[], { engine }: Connection): Reply {
    const script = engine.scripting.scripts.bySha.get(sha.toLowerCase());
    if (!script) throw NO_SCRIPT;
    return script.source;
  },
  'script|exists': (argv: Bytes[], { engine }: Connection): Reply =>
    argv.slice(2).map((sha) => Number(engine.scripting.scripts.bySha.has(sha.toLowerCase()))),
  'script|flush'(argv: Bytes[], { engine }: Connection): Reply {
    if (!hasFlushMode(argv)) throw new ReplyError('ERR SCRIPT FLUSH only support SYNC|ASYNC option');
    engine.scripting.scripts.flush();
    return OK;
  },
  'script|debug'(argv: Bytes[]): Reply {
    if (/^(?:yes|sync)$/i.test(argv[2])) throw notImplemented("Redis's own debugger");
    if (!/^no$/i.test(argv[2])) throw new ReplyError('ERR Use SCRIPT DEBUG YES/SYNC/NO');
    return OK;
  },
};
