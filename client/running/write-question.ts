import type { Bytes } from '../../core/bytes';
import { showWords } from '../../core/display';
import type { Callee } from '../../runner/target';
import { encodeInputs, type Inputs } from '../inputs/inputs';
import { type Destination, describeDestination } from '../targets/destination';

/** The most keys, and the most arguments, that fit in the dialog. */
const SHOWN_INPUTS = 6;
const INPUT_BYTES = 60;

interface WriteQuestion {
  question: string;
  detail: string;
  /** Where each answer runs the script, if at all. Enter gives the first, which never writes. */
  answers: Record<string, Destination | undefined>;
}

/** What to ask before a run, if anything. `scriptMayWrite` is true also for code that we cannot see. */
export function writeQuestion(
  title: string,
  callee: Callee,
  scriptMayWrite: boolean,
  destination: Destination,
): WriteQuestion | undefined {
  if (destination.kind !== 'live' || destination.server.writes === 'allow') return undefined;
  const { server } = destination;
  const place = describeDestination(destination);
  const harmless: WriteQuestion['answers'] = callee.script
    ? { 'Dry Run': { kind: 'dry-run', server } }
    : { "Don't Run": undefined };
  const offer = callee.script ? ' A dry run shows what would change, and only reads from the server.' : '';
  if (server.writes === 'never') {
    if (!scriptMayWrite || !callee.script) return undefined;
    return {
      question: `${title} may write, and ${place} is marked read-only.`,
      detail: `A read-only run fails at its first write.${offer}`,
      answers: { ...harmless, 'Run Read-Only': destination },
    };
  }
  const replacesLibrary = callee.kind === 'function' && callee.script !== undefined;
  if (!scriptMayWrite && !replacesLibrary) return undefined;
  const unknown = 'Its source is not known here, so it may write to this live server.';
  const effect = replacesLibrary
    ? `This replaces its library on the live server${scriptMayWrite ? ', and may write there' : ''}.`
    : 'It may write to this live server.';
  return {
    question: `Run ${title} on ${place}?`,
    detail: callee.script ? effect + offer : unknown,
    answers: { ...harmless, [`Run on ${server.name}`]: destination },
  };
}

/** The question shows the inputs, because remembered ones may have been meant for another target. */
export function describeInputs(inputs: Inputs): string {
  const { keys, args } = encodeInputs(inputs);
  const line = (name: string, values: Bytes[]): string =>
    values.length > 0 ? `\n${name}: ${showWords(values, SHOWN_INPUTS, INPUT_BYTES)}` : '';
  return line('KEYS', keys) + line('ARGV', args);
}
