import type { Analysis } from '../analysis/analyze';
import type { IndexUse } from '../analysis/uses';
import { numberConstant, type Table } from '../analysis/value';

const indexed = new WeakMap<Analysis['uses'], Map<Table, Map<number, IndexUse>>>();

/** The first read of each constant, positive index of KEYS or ARGV, or of a function's keys or arguments. */
export function indicesRead({ uses }: Analysis, table: Table): Map<number, IndexUse> {
  let tables = indexed.get(uses);
  if (!tables) {
    tables = new Map();
    indexed.set(uses, tables);
    for (const use of uses.index) {
      const index = numberConstant(use.key.value) ?? 0;
      const [read] = use.base.value.tables ?? [];
      if (index < 1 || !read?.source || read.source.origin.kind === 'reply') continue;
      const indices = tables.get(read) ?? new Map();
      tables.set(read, indices.has(index) ? indices : indices.set(index, use));
    }
  }
  return tables.get(table) ?? new Map();
}
