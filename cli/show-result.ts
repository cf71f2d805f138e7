import path from 'node:path';
import { isText, toBuffer, toText } from '../core/bytes';
import { formatChange } from '../core/format-change';
import { formatReply } from '../core/format-reply';
import { isError, isTagged, type Reply } from '../core/reply';
import { locateError, locateLine } from '../core/script/locations';
import type { Script } from '../core/script/script';
import { type Location, placedMessage } from '../core/user-error';
import { formatCall, formatLog } from '../runner/format-trace';
import type { Call, CodePosition, RunResult } from '../runner/target';
import type { CallOptions } from './options';

/** Prints a reply on stdout, and an error's place on stderr. It gives the exit code. */
export function showReply(reply: Reply, script?: Script, json = false, errorOffset?: number): number {
  process.stdout.write(`${json ? jsonReply(reply) : formatReply(reply)}\n`);
  if (!isError(reply)) return 0;
  const location = script && locateError(script, reply.text, errorOffset);
  if (location) printOnStderr([placed(toText(reply.text), location)]);
  return 1;
}

/** Prints a run: the reply on stdout, and all else on stderr. It gives the exit code. */
export function showResult(result: RunResult, { callee, keys, args }: Call, options: CallOptions): number {
  const { reply, logs, calls, changes, notes } = result;
  const at = ({ line, offset }: CodePosition, text: string): string =>
    placed(text, callee.script && locateLine(callee.script, line, offset));
  printOnStderr(logs.map((log) => at(log, formatLog(log))));
  if (options.trace) printOnStderr(calls?.map((call) => at(call, formatCall(call))) ?? []);
  if (changes && (options.trace || options.dryRun)) {
    if (options.dryRun) {
      const outlook = result.refusal ? ' If the server allowed it, a real run would have:' : ' A real run would have:';
      printOnStderr([`Dry run: the server was only read.${changes.length > 0 ? outlook : ''}`]);
    }
    printOnStderr(changes.length > 0 ? changes.flatMap(formatChange) : ['No key changed.']);
  }
  const exitCode = showReply(reply, isError(reply) ? callee.script : undefined, options.json, result.errorOffset);
  printOnStderr(notes);
  if (exitCode !== 0 && args.length === 0 && keys.some((key) => key.includes(','))) {
    printOnStderr(['All inputs were taken as keys. The comma before the arguments needs a space on each side.']);
  }
  return result.refusal ? 1 : exitCode;
}

/** An included file is named as the user would type it here. */
function placed(text: string, location: Location | undefined): string {
  const inside = location?.file.startsWith(process.cwd() + path.sep);
  return placedMessage(text, location && inside ? { ...location, file: path.relative('', location.file) } : location);
}

function printOnStderr(lines: string[]): void {
  if (lines.length > 0) process.stderr.write(`${lines.join('\n')}\n`);
}

/** A RESP2 reply as JSON. Integers keep all 64 bits, which JSON.stringify cannot do. */
function jsonReply(reply: Reply): string {
  if (Array.isArray(reply)) return `[${reply.map(jsonReply).join(',')}]`;
  if (isError(reply)) return JSON.stringify({ error: toText(reply.text) });
  if (isTagged(reply)) return 'text' in reply ? jsonReply(reply.text) : 'null';
  if (typeof reply !== 'string') return `${reply}`;
  return JSON.stringify(isText(reply) ? toText(reply) : { base64: toBuffer(reply).toString('base64') });
}
