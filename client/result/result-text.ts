import { describeKey } from '../../core/display';
import { formatReply } from '../../core/format-reply';
import type { KeySnapshot } from '../../core/key-snapshot';
import { formatCommand, formatWord, quote } from '../../core/quoting';
import { locateLine } from '../../core/script/locations';
import { placedMessage } from '../../core/user-error';
import { formatLog } from '../../runner/format-trace';
import type { Run } from '../running/run';
import { destinationName } from '../targets/destination';
import { changeVerb } from './render-changes';

/** A key's rows with nothing cut, one a line. */
export function snapshotText(snapshot: KeySnapshot, indent = ''): string {
  const rows = snapshot.rows.map(
    ({ label, value }) => (label === undefined ? '' : `${formatWord(label)} `) + quote(value),
  );
  return [describeKey(snapshot), ...rows, ...(snapshot.partial ? ['…'] : [])].join(`\n${indent}`);
}

/** A run with nothing cut, with replies as redis-cli shows them. */
export function resultText({ entryPoint, destination, request, result }: Run): string {
  const { script } = request.callee;
  const at = (line: number, text: string): string =>
    script ? placedMessage(text, locateLine(script, line)) : `line ${line}: ${text}`;
  const side = (name: string, snapshot?: KeySnapshot): string =>
    `  ${name}: ${snapshot ? snapshotText(snapshot, '    ') : 'no such key'}`;
  const sections: Record<string, string[] | undefined> = {
    [`${entryPoint.title} on ${destinationName(destination)}`]: [formatReply(result.reply), ...result.notes],
    Keys: request.keys.map(quote),
    Arguments: request.args.map(quote),
    Log: result.logs.map((log) => at(log.line, formatLog(log))),
    Commands: result.calls?.map(
      ({ argv, reply, line }) => `${at(line, formatCommand(argv))}\n  ${formatReply(reply, '  ')}`,
    ),
    'Changed keys': result.changes?.flatMap((change) => [
      `${changeVerb(change)} ${formatWord(change.key)}${change.db ? ` in database ${change.db}` : ''}`,
      side('before', change.before),
      side('after', change.after),
    ]),
  };
  return Object.entries(sections)
    .flatMap(([heading, lines]) => (lines?.length ? `# ${heading}\n${lines.join('\n')}\n` : []))
    .join('\n');
}
