import { describe, test } from 'vitest';
import { sorted, useDifferential } from '../../support/differential';
import { lacks } from '../../support/programs';

const numbered = (count, prefix = '') => Array.from({ length: count }, (_, at) => `${prefix}${at}`);
const withEncoding = (commands) => commands.flatMap((command) => [command, 'OBJECT ENCODING k']);

describe.skipIf(lacks('redis'))('answers as Redis does', { timeout: 60_000 }, () => {
  const { compare } = useDifferential();

  test('DIGEST, at each length where the hash changes its method', () => {
    const lengths = [0, 1, 2, 3, 4, 8, 9, 16, 17, 32, 33, 64, 65, 96, 97, 128, 129, 144, 240, 241, 1024, 1025, 5000];
    const bytes = (length) => String.fromCharCode(...Array.from({ length }, (_, at) => (at * 151 + length * 7) % 256));
    return compare(lengths.flatMap((length) => [['SET', 'k', bytes(length)], 'DIGEST k']));
  });

  test('SET takes NX and XX after a comparison, and not before', () =>
    compare(['SET k 1', 'SET k 2 IFEQ 1 NX', 'SET k 3 IFEQ 1 XX', 'SET k 4 XX IFEQ 3', 'SET n 1 IFNE 2 NX']));

  test('a string is embedded only if it fits beside its key', () => {
    const long = 'k'.repeat(41);
    const values = [`SET k ${'v'.repeat(40)}`, `SET k ${'v'.repeat(41)}`, 'SET k 1', 'APPEND k 2', 'INCR k'];
    return compare(withEncoding([...values, 'INCRBYFLOAT k 1', `SET ${long} v`, `RENAME ${long} k`]));
  });

  test('a string cannot outgrow proto-max-bulk-len', () =>
    compare(['SETRANGE k 536870912 a', 'SETRANGE k 9223372036854775807 a', ['SETRANGE', 'k', '536870912', '']]));

  test('LCS breaks ties, and refuses a table that is too large', () =>
    compare([
      'MSET a abcabbacbaabc b cbabacabcbca',
      ...['', ' LEN', ' IDX', ' IDX MINMATCHLEN 2 WITHMATCHLEN'].flatMap((rest) => [
        `LCS a b${rest}`,
        `LCS b a${rest}`,
      ]),
      'SETRANGE a 20000 x',
      'LCS a a',
    ]));

  test('the latest expiry rounds to seconds without overflow', () =>
    compare(['SET k 1', 'PEXPIREAT k 9223372036854775807', 'EXPIRETIME k', 'TTL k', 'PTTL k']));

  test('timeouts are read as long doubles, and rounded up', () => {
    const timeouts = 'inf -inf 1e30 -1 -0.0001 -0.001 9223372036854775.807 0x7FFFFFFFFFFFFF nan x 0.001'.split(' ');
    return compare(timeouts.map((timeout) => `BLPOP k ${timeout}`));
  });

  test('cursors are read as by strtoull', () => {
    const cursors = ['', '-1', '+1', ' 1', '1 ', '01', '-0', '-01', '0x1', '18446744073709551615', `${2n ** 64n}`];
    return compare([...cursors.map((cursor) => ['SCAN', cursor]), 'SCAN 0 NOVALUES', 'SCAN 0 COUNT 0', 'SCAN 0 MATCH']);
  });

  test('SCAN filters by type and pattern', () =>
    compare(['SET a 1', 'SADD b 1', 'SCAN 0 TYPE SET', 'SCAN 0 TYPE none', 'SCAN 0 MATCH a', 'SSCAN b 0 TYPE set']));

  test('a pattern of very many stars matches nothing', () =>
    compare([`SET ${'a'.repeat(3000)} 1`, ...[999, 1000, 1001, 1002].map((stars) => `KEYS ${'*?'.repeat(stars)}*`)]));

  test('random picks check their arguments, and give a small collection whole and in order', () => {
    const counts = ['0', '5', 'x', '-9223372036854775808', '5 WITHVALUES', '5 x', '4611686018427387904 WITHVALUES'];
    const picks = ['SRANDMEMBER s', 'HRANDFIELD h', 'SRANDMEMBER h', 'HRANDFIELD none', 'SPOP none', 'SPOP h'];
    const calls = picks.flatMap((pick) => counts.map((count) => `${pick} ${count}`));
    const single = ['SADD one a', 'HSET field a 1', 'SRANDMEMBER one -3', 'HRANDFIELD field -2 WITHVALUES', 'SPOP one'];
    return compare(['SADD s 3 1 2', 'HSET h b 1 a 2', ...calls, ...single, 'SPOP s 0', 'SPOP s 3', 'SPOP s']);
  });

  test('SPOP of nearly all leaves a compact set', () =>
    compare(withEncoding([['SADD', 'k', ...numbered(200, 'm')], 'SPOP k 10', 'SPOP k 180']).concat('DEL k'), {
      normalize: (reply, [name]) => (name === 'SPOP' ? reply[0] : reply),
    }));

  test('sets change their encoding at the default sizes', () => {
    const grown = (count, prefix, last) => ['DEL k', ['SADD', 'k', ...numbered(count, prefix)], `SADD k ${last}`];
    const sets = [grown(512, '', 512), grown(127, '', 'a'), grown(128, '', 'a'), grown(128, 'm', 'a')];
    return compare(withEncoding([...sets.flat(), ...grown(1, '', 'x'.repeat(65))]));
  });

  test('stored results of large sets are compact where they fit', () => {
    const setup = [['SADD', 'a', 'x', ...numbered(300)], ['SADD', 'b', 'y', ...numbered(290)], 'SADD c 1', 'SADD d 2'];
    const stores = ['SINTERSTORE k a b', 'SUNIONSTORE k a b', 'SDIFFSTORE k a b', 'SDIFFSTORE k a b c d c d'];
    return compare([...setup, ...withEncoding(stores)], {
      normalize: (reply, [name]) => (name === 'SMEMBERS' ? sorted(reply) : reply),
    });
  });

  test.each([3, 0, -1, -2, -10])('lists change their encoding both ways, with nodes of size %d', (size) => {
    const large = 'x'.repeat(8192);
    const edits = [`RPUSH k ${large}`, `LINSERT k AFTER b ${large}`, `LSET k 0 ${large}`, `LINSERT k AFTER z ${large}`];
    const shrinks = ['RPOP k 3', 'LTRIM k 1 1', `LREM k 0 ${large}`];
    const commands = [
      ...edits.flatMap((edit) => ['DEL k', 'RPUSH k a b c', edit]),
      ...shrinks.flatMap((shrink) => ['DEL k', `RPUSH k a b c ${large}`, shrink]),
      ...['DEL k', `RPUSH k ${large} a b`, 'RPOP k 2', 'LSET k -1 c'],
    ];
    return compare(withEncoding(commands), { settings: { 'list-max-listpack-size': size } });
  });

  test('a list of numbers fills its listpack at the same length', () =>
    compare(withEncoding([['RPUSH', 'k', ...numbered(2000)], ...numbered(400, '7').map((n) => `RPUSH k ${n}00`)])));

  test('SORT refuses a weight that is not exactly a double', () => {
    const weights = ['', ' 1', '1 ', '0x10', 'inf', 'nan', '1e400', '1e-400', '1e-320', '1\0'];
    return compare(weights.flatMap((weight) => ['DEL k', ['RPUSH', 'k', '17', weight], 'SORT k']));
  });

  test('SORT BY nosort orders a set that it stores', () =>
    compare(['SADD s c a b', 'SORT s BY nosort', 'SORT s BY nosort STORE k', 'SORT s BY nosort DESC STORE d']));
});
