import { describe, expect, test } from 'vitest';
import { connectEngine } from '../support/engine';
import { readCases } from '../support/recordings';

describe.each(['engine-lua.jsonl', 'engine-commands.jsonl', 'reports.jsonl'])('replies as Redis did in %s', (file) => {
  for (const { id, steps } of readCases(file)) {
    test(id, () => {
      const { send } = connectEngine();
      for (const step of steps) expect(send(...step.send), step.send.join(' ')).toBe(step.reply);
    });
  }
});
