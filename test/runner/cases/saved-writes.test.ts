// A mutation test: a run of random writes is saved as a case, and then each write is taken out in turn.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { appendCase } from '../../../core/cases/append-case';
import { CASE_SEED } from '../../../core/cases/case';
import { writeCase } from '../../../core/cases/write-case';
import { scriptFromBytes } from '../../../core/script/load';
import { Engine } from '../../../engine/engine';
import { judge } from '../../../runner/cases/judge';
import { play } from '../../../runner/cases/play';
import { runOnEngine } from '../../../runner/embedded/execute';
import { Limits } from '../../../runner/embedded/limits';
import { copyStored } from '../../../runner/keys/engine-keys';
import { fieldsOf } from '../../../runner/replies';
import { parseSetup } from '../../../runner/setup';
import { anyCall, commandsOf } from '../../support/command-generator';
import { runs } from '../../support/runs';
import { BITMAP_WORDS, GEO_WORDS, HYPERLOGLOG_WORDS, SORTED_SET_WORDS, STREAM_WORDS } from '../../support/vocabularies';

const NOW = 1_800_000_000_000;
const JSON_WORDS = { path: '$ $.n $.list $.on $.text $.new $..*', json: '1 2.5 null "s" [] [1,2] {} {"n":null}' };

const GROUPS = [
  ['string', {}, 'SET k1 1 PX 5000\nSET k2 b'],
  ['list', {}, 'RPUSH k1 a b c a\nRPUSH k2 1'],
  ['set', {}, 'SADD k1 a b c\nSADD k2 1 2 a'],
  ['hash', {}, 'HSET k1 a 1 b 2 c 3\nHEXPIRE k1 9 FIELDS 1 b\nHSET k2 a 1'],
  ['sorted-set', SORTED_SET_WORDS, 'ZADD k1 1 a 2 b 3 c\nZADD k2 0 a 0 d'],
  ['bitmap', BITMAP_WORDS, 'SET k1 abc'],
  ['geo', GEO_WORDS, 'GEOADD k1 13 38 a 13.1 38 b'],
  ['hyperloglog', HYPERLOGLOG_WORDS, 'PFADD k1 a b'],
  ['generic', {}, 'SET k1 1 PX 5000\nRPUSH k2 2 1'],
  ['json', JSON_WORDS, `JSON.SET k1 $ '{"n":1,"list":[1,2],"on":true,"text":"a"}'`],
  ['array', { integer: '0 1 2 3 5 20' }, 'ARSET k1 0 a 1 2.5\nARINSERT k2 x y z'],
  [
    'stream',
    STREAM_WORDS,
    'XADD k1 1 f a\nXADD k1 2 f a\nXADD k1 3 f a\nXGROUP CREATE k1 g 0\nXREADGROUP GROUP g c COUNT 2 STREAMS k1 >',
  ],
] as const;

const luaString = (word: string) =>
  `'${word.replace(/\W/g, (char) => `\\${`${char.charCodeAt(0)}`.padStart(3, '0')}`)}'`;

/** It returns nothing, so only the checks of the keys can catch a mutant. */
const scriptOf = (writes: string[][]) =>
  scriptFromBytes(writes.map((argv) => `redis.pcall(${argv.map(luaString)})`).join('\n'), 'a.lua');

function run(writes: string[][], setup) {
  const engine = new Engine({ clock: () => NOW, seed: CASE_SEED });
  const request = { callee: { kind: 'script', script: scriptOf(writes) }, keys: [], args: [], setup };
  return { engine, ...runOnEngine(engine, new Limits(), { ...request, trace: true, saveable: true }) };
}

/** All that a key holds, without how it is stored and when a stream's consumers were last seen. */
function stateOf(engine: Engine, index: number, key: string) {
  const connection = engine.connect();
  engine.execute(connection, ['SELECT', `${index}`]);
  const stored = connection.db.getRaw(key);
  if (!stored) return undefined;
  const { type, contents, cursor, expiresAt, fieldExpiries = [] } = copyStored(key, stored, NOW);
  const whole = (item) => (Array.isArray(item) ? item.map(whole) : `${item}`);
  const without = (fields, names: RegExp) => Object.entries(fieldsOf(fields)).filter(([name]) => !names.test(name));
  let held = contents;
  if (type === 'set') held = contents.toSorted();
  if (type === 'hash') held = Object.entries(fieldsOf(contents)).sort();
  if (type === 'stream') {
    const groups = fieldsOf(contents).groups.map((group) => [
      without(group, /consumers/),
      fieldsOf(group).consumers.map((consumer) => without(consumer, /-time/)),
    ]);
    held = [without(contents, /radix|groups|iids-(added|dup)/), groups];
  }
  return JSON.stringify(whole([type, held, cursor, expiresAt, fieldExpiries.sort()]));
}

test.each(GROUPS)('a saved case fails without any %s write that leaves a trace', (group, words, setupText) => {
  const commands = commandsOf(group).filter(({ writes, forbiddenInScripts }) => writes && !forbiddenInScripts);
  const expiries = commandsOf('generic').filter(({ name }) => /^(pexpire|persist|del)$/.test(name));
  let caught = 0;
  fc.assert(
    fc.property(fc.array(anyCall([...commands, ...expiries], words), { minLength: 2, maxLength: 6 }), (writes) => {
      const { start, checks, reply, unsupported } = run(writes, parseSetup(setupText, 'setup'));
      fc.pre(checks && !unsupported);
      const lines = writeCase({ name: 'saved', ...start, keys: [], args: [], reply, checks });
      const { added } = appendCase({ path: 'a.test.yaml', text: '' }, lines);
      const statusWith = (some: string[][]) => {
        const scripts = new Map([['a.lua', { script: scriptOf(some) }]]);
        return judge(added, play(added, { scripts, limits: new Limits(), timeoutMs: 50_000 }).results, scripts).status;
      };
      expect(statusWith(writes), lines.join('\n')).toBe('passed');

      const setup = start.setup.map((argv) => ({ argv }));
      const [before, engine] = [[], writes].map((some) => run(some, setup).engine);
      const places = [0, 1, 2, 3, 5].flatMap((db) => ['k1', 'k2', 'k3', 'k4'].map((key) => [db, key] as const));
      const written = places.filter((at) => stateOf(before, ...at) !== stateOf(engine, ...at));
      for (const at of writes.keys()) {
        const mutant = writes.toSpliced(at, 1);
        const after = run(mutant, setup).engine;
        if (written.every((place) => stateOf(after, ...place) === stateOf(engine, ...place))) continue;
        expect(statusWith(mutant), `without ${writes[at]}\n${lines.join('\n')}`).toBe('failed');
        caught++;
      }
    }),
    runs(group === 'stream' ? 300 : 60),
  );
  expect(caught).toBeGreaterThan(10);
});
