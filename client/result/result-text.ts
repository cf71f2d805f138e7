import type { Bytes } from '../../core/bytes';
import { count, describeKey, showBytes, showRowValue, showWord } from '../../core/display';
import { readableReply } from '../../core/format-reply';
import type { KeySnapshot } from '../../core/key-snapshot';
import { formatProfile } from '../../core/profile/format-profile';
import { describeEstimate } from '../../core/profile/profile';
import { locateLine } from '../../core/script/locations';
import { placedMessage } from '../../core/user-error';
import { formatLog } from '../../runner/format-trace';
import type { CodePosition } from '../../runner/target';
import { MAX_TEXT_ROWS, type Run } from '../running/run';
import { destinationName } from '../targets/destination';
import { changeVerb } from './render-changes';

const quote = (bytes: Bytes): string => showBytes(bytes, Infinity);
const word = (bytes: Bytes): string => showWord(bytes, Infinity);

/** A key's rows with nothing cut, one a line. */
export function snapshotText(snapshot: KeySnapshot, indent = ''): string {
  const rows = snapshot.rows.map(
    (row) => (row.label === undefined ? '' : `${word(row.label)} `) + showRowValue(snapshot, row, Infinity),
  );
  return [
    describeKey(snapshot),
    ...rows,
    ...(snapshot.partial ? [`… the other rows are left out: a text holds ${count(MAX_TEXT_ROWS, 'row')}`] : []),
  ].join(`\n${indent}`);
}

/** A run with nothing cut, with replies as redis-cli shows them. */
export function resultText({ entryPoint, destination, request, result }: Run): string {
  const { script } = request.callee;
  const at = ({ line, offset }: CodePosition, text: string): string =>
    script ? placedMessage(text, locateLine(script, line, offset)) : `line ${line}: ${text}`;
  const side = (name: string, snapshot?: KeySnapshot): string =>
    `  ${name}: ${snapshot ? snapshotText(snapshot, '    ') : 'no such key'}`;
  const sections: Record<string, string[] | undefined> = {
    [`${entryPoint.title} on ${destinationName(destination)}`]: [readableReply(result.reply), ...result.notes],
    Profile: result.profile && [
      describeEstimate(result.profile, result.stopped !== undefined),
      ...formatProfile(result.profile, script, { showPath: String }),
    ],
    Keys: request.keys.map(quote),
    Arguments: request.args.map(quote),
    Log: result.logs.map((log) => at(log, formatLog(log))),
    'Changed keys': result.changes?.flatMap((change) => [
      `${changeVerb(change)} ${word(change.key)}${change.db ? ` in database ${change.db}` : ''}`,
      side('before', change.before),
      side('after', change.after),
    ]),
    Commands: result.calls?.map(
      ({ argv, reply, ...position }) => `${at(position, argv.map(word).join(' '))}\n  ${readableReply(reply, '  ')}`,
    ),
  };
  return Object.entries(sections)
    .flatMap(([heading, lines]) => (lines?.length ? `# ${heading}\n${lines.join('\n')}\n` : []))
    .join('\n');
}
