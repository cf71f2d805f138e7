import { formatWord } from '../../core/quoting';
import { failedWith } from '../live/fields';
import type { RunResult } from '../target';

/** A server may have the command, from a module or a later release. */
const ENGINE_LACKS = /^ERR (Unknown Redis command called from script|.* is not implemented by the embedded engine)/;

/** Takes the list of changes away where a real run may go another way, and names effects that are not on keys. */
export function withCaveats(result: RunResult): RunResult {
  const { calls = [] } = result;
  const notes = [...result.notes];
  const published = calls.filter(({ argv, reply }) => /^s?publish$/i.test(argv[0]) && typeof reply === 'number');
  if (published.length > 0) {
    const first = formatWord(published[0].argv[1]);
    notes.push(`A real run would also publish, first on ${first}. The dry run counted no subscribers.`);
  }
  const lacking = calls.find((call) => failedWith(call.reply, ENGINE_LACKS));
  if (!lacking && !result.stopped) return { ...result, notes };
  const cause = lacking ? `could not do ${formatWord(lacking.argv[0])}, which the server may have` : 'stopped early';
  notes.push(`The dry run ${cause}, so it cannot tell what a real run would return or change.`);
  return { ...result, changes: undefined, notes };
}
