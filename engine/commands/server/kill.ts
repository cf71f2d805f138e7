import { OK } from '../../../core/reply';
import { busyError } from '../../clients/admission';
import { ReplyError } from '../../errors';
import { NOT_BUSY } from '../../watchdog';
import type { Family, Handler } from '../handler';

/** A client gets a word in during a script only once that is busy. */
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

export const KILL_COMMANDS: Family = { 'script|kill': kill(false), 'function|kill': kill(true) };
