import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { StringValue } from '../../values/string';
import type { Watchdog } from '../../watchdog';
import type { Family } from '../handler';

/** Gives 32 bits of the result from the same bits of each source. */
type Operation = (sources: Int32Array[], at: number) => number;

/** Past its end, a source is all zeros. */
const word = (source: Int32Array, at: number): number => (at < source.length ? source[at] : 0);

function anyOf(sources: Int32Array[], at: number, from = 0): number {
  let bits = 0;
  for (let index = from; index < sources.length; index++) bits |= word(sources[index], at);
  return bits;
}

function exactlyOne(sources: Int32Array[], at: number): number {
  let seen = 0;
  let repeated = 0;
  for (const source of sources) {
    repeated |= seen & word(source, at);
    seen |= word(source, at);
  }
  return seen & ~repeated;
}

const OPERATIONS = new Map<string, Operation>([
  ['AND', (sources, at) => sources.reduce((bits, source) => bits & word(source, at), -1)],
  ['OR', anyOf],
  ['XOR', (sources, at) => sources.reduce((bits, source) => bits ^ word(source, at), 0)],
  ['NOT', (sources, at) => ~word(sources[0], at)],
  ['DIFF', (sources, at) => word(sources[0], at) & ~anyOf(sources, at, 1)],
  ['DIFF1', (sources, at) => ~word(sources[0], at) & anyOf(sources, at, 1)],
  ['ANDOR', (sources, at) => word(sources[0], at) & anyOf(sources, at, 1)],
  ['ONE', exactlyOne],
]);

function allocateWords(bytes: number, watchdog: Watchdog): Int32Array {
  watchdog.reserve(bytes);
  return new Int32Array(Math.ceil(bytes / 4));
}

function toWords(value: StringValue, watchdog: Watchdog): Int32Array {
  const words = allocateWords(value.size, watchdog);
  new Uint8Array(words.buffer).set(value.view());
  return words;
}

export const BITOP: Family = {
  bitop([, typed, destination, ...keys], { db, dialect, engine: { watchdog } }) {
    const name = typed.toUpperCase();
    const operation = OPERATIONS.get(name);
    if (!operation || !dialect.hasOption('bitop', name)) throw SYNTAX_ERROR;
    if (name === 'NOT' && keys.length > 1)
      throw new ReplyError('ERR BITOP NOT must be called with a single source key.');
    if (['DIFF', 'DIFF1', 'ANDOR'].includes(name) && keys.length < 2) {
      throw new ReplyError(`ERR BITOP ${name} must be called with at least two source keys.`);
    }
    const values = keys.map((key) => db.read(key, StringValue) ?? new StringValue());
    const size = values.reduce((longest, value) => Math.max(longest, value.size), 0);
    const sources = values.map((value) => toWords(value, watchdog));
    const result = allocateWords(size, watchdog);
    for (let at = 0; at < result.length; at++) {
      if ((at & 0xffff) === 0xffff) watchdog.poll();
      result[at] = operation(sources, at);
    }
    return db.storeResult(destination, new StringValue(Buffer.from(result.buffer, 0, size)), 'set');
  },
};
