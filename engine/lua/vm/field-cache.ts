import type { Bytes } from '../../../core/bytes';
import { hashString } from '../hashing';
import type { LuaTable } from '../table';
import type { LuaValue } from '../values';

/** All versions of Redis give a string of up to this length the same hash. */
export const LONGEST_NAME = 31;

/** A constant name that code looks up in tables, with its hash. */
export class FieldCache {
  /** The offset in a table's nodes where it was last found. Compiled code looks there first. */
  hint = 0;
  private readonly hash: number;

  constructor(readonly key: Bytes) {
    this.hash = hashString(key);
  }

  get(table: LuaTable): LuaValue {
    const at = table.findString(this.key, this.hash);
    if (at < 0) return undefined;
    this.hint = at;
    return table.nodes[at + 1];
  }

  set(table: LuaTable, value: LuaValue): void {
    this.hint = table.setString(this.key, this.hash, value);
  }
}
