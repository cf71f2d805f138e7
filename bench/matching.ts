import { deepStrictEqual } from 'node:assert';
import { scriptFromBytes } from '../core/script/load';
import { SourceMatcher } from '../core/source-map/source-matcher';
import { type Comparison, timeInTurns } from './comparison';

const STEPS = ['HGET', 'ZSCORE', 'SISMEMBER', 'HEXISTS', 'ZRANK', 'LINDEX', 'GETBIT', 'HSTRLEN', 'LPOS', 'HDEL'];

/** Scripts with the same words, which differ only in the order of three commands. That is the hardest case to index. */
function source(number: number): string {
  const steps = [...`${number}`.padStart(3, '0')].map(
    (digit, at) =>
      `-- Step ${at}.\nlocal r${at} = redis.call('${STEPS[Number(digit)]}', KEYS[1], ARGV[1])\nif not r${at} then\n  return 0\nend`,
  );
  return `${steps.join('\n\n')}\nreturn { r0, r1, r2 }\n`;
}

/** Finds the files of ten scripts that were sent on one line, with no comments. */
function matchTen(among: number): () => void {
  const matcher = new SourceMatcher(Array.from({ length: among }, (_, at) => scriptFromBytes(source(at), `${at}.lua`)));
  const sent = Array.from({ length: 10 }, (_, at) => source(at).replace(/--.*|\n/g, ' '));
  return () => {
    for (const [at, bytes] of sent.entries()) deepStrictEqual(matcher.match(bytes)[0].file, `${at}.lua`);
  };
}

/** The aim is a ratio of at least 0.33. */
export async function measure(): Promise<Comparison[]> {
  const times = await timeInTurns({ many: matchTen(1000), few: matchTen(10) }, 200);
  return [{ job: 'match 10 sent scripts among 1,000', ours: times.many, peers: { 'among 10': times.few } }];
}
