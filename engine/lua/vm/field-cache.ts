import type { Bytes } from '../../../core/bytes';
import { hashBytes } from '../hashing';
import type { LuaTable } from '../table';
import type { LuaValue } from '../values';

/** A longer constant is seldom a field's name. */
export const LONGEST_NAME = 31;

/** A constant name that code looks up in tables, with its hash. */
export class FieldCache {
  /** The offset in a table's nodes where it was last found. Compiled code looks there first. */
  hint = 0;
  private knownHash = 0;
  private hashedBy: typeof hashBytes | undefined = undefined;

  constructor(readonly key: Bytes) {}

  /** Lua states with different hash functions share some caches. */
  private get hash(): number {
    if (this.hashedBy !== hashBytes) {
      this.hashedBy = hashBytes;
      this.knownHash = hashBytes(this.key);
    }
    return this.knownHash;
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
