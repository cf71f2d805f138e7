import { alwaysPrecedes, blocksAround, mayPrecede, surestBlock } from '../../analysis/blocks';
import type { CommandUse, ErrorUse } from '../../analysis/uses';
import { leadingRun } from '../../core/binary-search';
import { isPcall, MAX_DISTANCE } from './key-history';
import type { Rule } from './rule';

/** Commands of which each can take back the others' effect on a key. */
const FAMILIES = [
  /^(incr|decr|incrby|decrby|incrbyfloat|set|setnx|p?setex|getset|getdel|append)$/,
  /^(hset|hmset|hsetnx|hdel|hincrby|hincrbyfloat)$/,
  /^([lr]push|[lr]pop|lrem|linsert|lset|lmove|rpoplpush)$/,
  /^(sadd|srem|spop|smove)$/,
  /^(zadd|zrem|zincrby|zpopmin|zpopmax|geoadd)$/,
  /^(xadd|xdel)$/,
  /^(setbit|rename|renamenx)$/,
];
const ADDS = /^(incr|append|[lr]push|linsert|[sx]add)$/;
const TAKES_AWAY = /^(decr|[lrs]pop|zpop...|[lsz]rem|[hx]del)$/;

export const errorAfterWrite: Rule = {
  id: 'error-after-write',
  severity: 'hint',
  summary: 'An error raised or returned after a write that nothing undoes.',
  check({ uses, report }) {
    if (uses.error.length === 0) return;
    const writes = uses.command.filter(({ command, isReachable }) => command?.writes && isReachable);
    for (const error of uses.error) {
      if (blocksAround(error.block).some(({ kind }) => kind === 'protected')) continue;
      const next = leadingRun(writes, ({ order }) => order < error.order);
      const write =
        lastingWrite(error, writes.slice(Math.max(0, next - MAX_DISTANCE), next)) ??
        writeOfEarlierRound(error, writes.slice(next, next + MAX_DISTANCE));
      if (!write) continue;
      const problem = `${write.roles?.label ?? 'A command'} may have written by now, and an error does not undo that.`;
      report(error.node, `${problem} Check first and write last, or undo the write.`);
    }
  },
};

function lastingWrite(error: ErrorUse, earlier: CommandUse[]): CommandUse | undefined {
  const done = earlier.filter((use) => mayPrecede(use, error) && !error.idleWrites.includes(use));
  // The error after a `redis.pcall` is most likely that call's own.
  if (done.length > 0 && isPcall(done[done.length - 1])) done.pop();
  const undone = new Set<string>();
  for (const [at, use] of done.entries()) {
    if (done.slice(0, at).some((first) => undoes(use, first))) for (const key of use.keys) undone.add(key);
  }
  return done.find(({ keys }) => !keys.some((key) => undone.has(key)));
}

function undoes(inverse: CommandUse, write: CommandUse): boolean {
  const names = [write, inverse].map(({ command }) => command?.name ?? '');
  const isRelated =
    inverse.roles?.deletes ||
    write.roles?.deletes ||
    FAMILIES.some((family) => names.every((name) => family.test(name)));
  if (!isRelated || !inverse.keys.some((key) => write.keys.includes(key))) return false;
  const [first, second] = names.map((name) => (ADDS.test(name) ? 1 : TAKES_AWAY.test(name) ? -1 : 0));
  if (first * second !== 0) return first !== second;
  // SET or HINCRBY can go either way. As an inverse, it runs only under the condition that leads to the error.
  return surestBlock(inverse) !== surestBlock(write) || !alwaysPrecedes(write, inverse);
}

function writeOfEarlierRound(error: ErrorUse, later: CommandUse[]): CommandUse | undefined {
  const loops = error.block.loops.filter(({ goesRound }) => goesRound);
  return later.find((use) => use.block.resumesAt >= 0 && use.block.loops.some((loop) => loops.includes(loop)));
}
