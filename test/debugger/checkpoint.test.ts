import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Checkpoint } from '../../debugger/runtime/checkpoint';
import { Engine } from '../../engine/engine';

const key = fc.constantFrom(...'abcdefgh');
const command = fc.oneof(
  { weight: 8, arbitrary: key.map((name) => ['SET', name, '1']) },
  { weight: 8, arbitrary: key.map((name) => ['DEL', name]) },
  { weight: 2, arbitrary: fc.tuple(key, key).map((names) => ['RENAME', ...names]) },
  { weight: 2, arbitrary: key.map((name) => ['MOVE', name, '1']) },
  fc.constantFrom(['FLUSHDB'], ['SWAPDB', '0', '1']),
);
const commands = fc.array(command, { maxLength: 25, size: 'max' });

test('each restore brings back the order of the keys, which SCAN and RANDOMKEY show', () => {
  fc.assert(
    fc.property(commands, fc.array(commands, { maxLength: 3 }), (setup, runs) => {
      const engine = new Engine({ clock: () => 0, seed: 1 });
      const connection = engine.connect();
      const order = () => engine.keyspace.databases.slice(0, 2).map((db) => [...db.presentKeys]);
      for (const argv of setup) engine.execute(connection, argv);
      const before = order();
      let checkpoint: Checkpoint;
      engine.observer = { started: () => (checkpoint = new Checkpoint(engine, engine.scripting.running.lua)) };
      engine.execute(connection, ['EVAL', 'return', '0']);
      for (const run of runs) {
        for (const argv of run) engine.execute(connection, argv);
        checkpoint.restore();
        expect(order()).toEqual(before);
      }
      checkpoint.release();
    }),
    { numRuns: 500 },
  );
});
