import type { Bytes } from '../../../core/bytes';
import { OK, statusReply, toInteger } from '../../../core/reply';
import { ReplyError } from '../../errors';
import type { Database } from '../../keyspace/database';
import { StringValue } from '../../values/string';
import type { Family } from '../handler';
import { estimate, observe, REGISTER_COUNT } from './estimate';
import {
  cacheCount,
  cachedCount,
  checkSketch,
  emptySketch,
  forgetCount,
  isDense,
  makeDense,
  raise,
  registersOf,
  sparseRuns,
} from './sketch';
import { decodeRuns, type Run } from './sparse';

/** PFSELFTEST's count may be off by six standard errors. */
const SELF_TEST = { elements: 20_000, tolerance: (6 * 1.04) / Math.sqrt(REGISTER_COUNT) };

function openSketch(key: Bytes, db: Database): [sketch: StringValue, created: boolean] {
  const existing = checkSketch(db.openForWrite(key, StringValue));
  if (existing) return [existing, false];
  const sketch = emptySketch();
  db.set(key, sketch);
  return [sketch, true];
}

function unite(keys: Bytes[], db: Database): { registers: Uint8Array; dense: boolean } {
  const registers = new Uint8Array(REGISTER_COUNT);
  let dense = false;
  for (const key of keys) {
    const sketch = checkSketch(db.read(key, StringValue));
    if (!sketch) continue;
    registersOf(sketch, registers);
    dense ||= isDense(sketch);
  }
  return { registers, dense };
}

const countReply = (count: bigint): number | bigint => toInteger(BigInt.asIntN(64, count));

function describeRun({ rank, length, bytes }: Run): string {
  return rank > 0 ? `v:${rank},${length}` : `${bytes === 1 ? 'z' : 'Z'}:${length}`;
}

export const HYPERLOGLOG: Family = {
  pfadd(argv, { db, settings }) {
    const [sketch, created] = openSketch(argv[1], db);
    let changes = Number(created);
    for (let at = 2; at < argv.length; at++) if (raise(sketch, ...observe(argv[at]), settings)) changes++;
    if (changes === 0) return 0;
    forgetCount(sketch);
    db.commitChange(argv[1], 'pfadd', changes);
    return 1;
  },
  pfcount(argv, { db }) {
    if (argv.length > 2) return countReply(estimate(unite(argv.slice(1), db).registers));
    const sketch = checkSketch(db.read(argv[1], StringValue));
    if (!sketch) return 0;
    let count = cachedCount(sketch);
    if (count === undefined) {
      // The count is kept in the string, so this read changes the key.
      count = estimate(registersOf(sketch));
      db.openForWrite(argv[1], StringValue);
      cacheCount(sketch, count);
      db.commitChange(argv[1]);
    }
    return countReply(count);
  },
  pfmerge(argv, { db, settings }) {
    const { registers, dense } = unite(argv.slice(1), db);
    const [sketch] = openSketch(argv[1], db);
    if (dense) makeDense(sketch, registers);
    else for (let at = 0; at < REGISTER_COUNT; at++) if (registers[at] > 0) raise(sketch, at, registers[at], settings);
    forgetCount(sketch);
    db.commitChange(argv[1], 'pfadd');
    return OK;
  },
  pfdebug([, typed, key], { db }) {
    const action = typed.toLowerCase();
    // There is no vector code to switch, so only the answer follows the argument.
    if (action === 'simd') {
      if (!/^(on|off)$/i.test(key)) throw new ReplyError('ERR Argument must be ON or OFF');
      return statusReply(key.toLowerCase() === 'on' ? 'enabled' : 'disabled');
    }
    const sketch = checkSketch(db.openForWrite(key, StringValue));
    if (!sketch) throw new ReplyError('ERR The specified key does not exist');
    const dense = isDense(sketch);
    if (action === 'encoding') return statusReply(dense ? 'dense' : 'sparse');
    if (action === 'decode') {
      if (dense) throw new ReplyError('ERR HLL encoding is not sparse');
      return Array.from(decodeRuns(sparseRuns(sketch)), describeRun).join(' ');
    }
    if (action !== 'getreg' && action !== 'todense') throw new ReplyError(`ERR Unknown PFDEBUG subcommand '${typed}'`);
    makeDense(sketch);
    if (!dense) db.notify(key, undefined);
    return action === 'getreg' ? [...registersOf(sketch)] : Number(!dense);
  },
  pfselftest(_, { settings }) {
    const sketch = emptySketch();
    const expected = new Uint8Array(REGISTER_COUNT);
    for (let element = 0; element < SELF_TEST.elements; element++) {
      const [register, rank] = observe(String(element));
      raise(sketch, register, rank, settings);
      expected[register] = Math.max(expected[register], rank);
    }
    const registers = registersOf(sketch);
    const error = Math.abs(Number(estimate(registers)) / SELF_TEST.elements - 1);
    if (error < SELF_TEST.tolerance && Buffer.compare(registers, expected) === 0) return OK;
    throw new ReplyError('ERR TESTFAILED the registers or the count are wrong');
  },
};
