import fc from 'fast-check';
import type { Vocabulary } from './command-generator';

const SCORES = '0 1 1 2 3 -1 -0 1.5 0.1 0.2 1e20 inf -inf';
const SCORE_BOUNDS = '-inf +inf -inf +inf 0 1 2 (1 (2 (0 0.1 3';
const LEX_BOUNDS = '- + - + [a (a [b (c [d [ (z';
const IDS = '0 1 2 3 4 5 6 7 1-1 2-1 3-0 9 300';

export const SORTED_SET_WORDS: Vocabulary = {
  key: 'k1 k1 k1 k2 k2 k3 k4 text',
  member: 'a b c d e f g h i j k 10 a-longer-member',
  score: SCORES,
  increment: SCORES,
  weight: SCORES,
  min: `${SCORE_BOUNDS} ${LEX_BOUNDS}`,
  max: `${SCORE_BOUNDS} ${LEX_BOUNDS}`,
  start: '0 0 1 2 -1 -3 -100 -inf +inf (1 - + [b',
  stop: '0 1 2 -1 -1 -2 100 -inf +inf (2 - + [d',
};

export const STREAM_WORDS: Vocabulary = {
  key: 'k1 k1 k1 k1 k1 k1 k1 k1 k2 k2 k3 text',
  group: 'g g g g h',
  consumer: 'c d',
  id: `${IDS} ${IDS} > > > > > > > > > > > > $ + 9-* 300-* 9000000000000`,
  start: '- - - 0 2 (2 3-1 5 +',
  end: '+ + + 4 (4 6-0 -',
  threshold: '0 1 2 3 4 5 6 8 3-1',
  'min-idle-time': '0 0 0 1000 100000',
  ms: '0 5000 5000 500000 -1',
  count: '0 1 1 2 3 10 -1',
  'last-id': `${IDS} 18446744073709551615-0 5-18446744073709551615`,
  lastid: IDS,
  'max-deleted-id': IDS,
  // Redis forgets a message with an old ID at its next sweep, whenever that comes.
  'stream-id': '8 9000000000000',
  'entries-read': '-1 0 1 3 7 100',
  'entries-added': '0 5 9 20',
  'idmp-duration': '0 100 200 86401',
  'idmp-maxsize': '0 1 2 100',
  pid: 'p q',
  iid: 'i j k',
  field: 'f g',
  value: 'a 1 5000 a-longer-value',
};

export const BITMAP_WORDS: Vocabulary = {
  key: 'k1 k1 k2 k3 text sorted',
  offset: '0 1 3 7 8 9 15 31 64 100 #0 #1 #3 4294967296',
  encoding: 'u1 i1 u4 i5 u8 i8 i16 u31 i32 u53 u63 i63 i64 u64 i0 I8',
  value: '0 1 0 1 0 1 -1 100 255 -129 9223372036854775807 -9223372036854775808',
  increment: '1 -1 100 -300 4611686018427387904 9223372036854775807 -9223372036854775808',
  bit: '0 1',
  start: '0 1 2 5 9 -1 -2 -9 -100 100',
  end: '0 1 2 5 12 -1 -2 -9 -100 100',
};

const degrees = (limit: number, near: number) =>
  fc.oneof(
    fc.constantFrom(near, near, limit, -limit, 0).map(String),
    fc.integer({ min: -1000, max: 1000 }).map((offset) => `${near + offset / 1000}`),
    fc.integer({ min: -limit * 100, max: limit * 100 }).map((hundredths) => `${hundredths / 100}`),
  );

const DISTANCES = '0 1 30 100 150 500 2000 6000 20000 100000';

export const GEO_WORDS: Vocabulary = {
  key: 'k1 k1 k1 k1 k1 k2 k3 text',
  member: 'a b c d e f g h i j k l',
  longitude: degrees(180, 13),
  latitude: degrees(86, 38),
  radius: DISTANCES,
  width: DISTANCES,
  height: DISTANCES,
  count: '0 1 2 3 5 100',
};

export const HYPERLOGLOG_WORDS: Vocabulary = {
  key: 'k1 k1 k2 k3 text sorted',
  element: fc.string({ maxLength: 20 }),
  subcommand: 'encoding decode todense',
};
