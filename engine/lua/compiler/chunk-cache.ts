import type { Bytes } from '../../../core/bytes';
import { BytesMap } from '../../../core/bytes-map';
import { hashBytes } from '../hashing';
import type { LuaTable } from '../table';
import type { LuaClosure } from '../values';
import type { Prototype } from '../vm/bytecode';
import { Slot } from '../vm/slot';
import { compileChunk, instantiate } from './compile';

/** Compiled code takes some tens of times the room of its source, and counts toward the memory limit. */
const MAX_CACHED_SOURCE_BYTES = 2 ** 20;

/** Lets many short-lived Lua states share compiled code, which holds no state. */
export class ChunkCache {
  private readonly chunks = new BytesMap<{ chunk: Prototype; hashedBy: typeof hashBytes }>();
  private bytes = 0;

  compile(source: Bytes, chunkName: Bytes, environment: LuaTable): LuaClosure {
    const known = this.chunks.get(source);
    // The compiled tier builds the layout of tables into its code, and that depends on the hash function.
    let chunk = known?.hashedBy === hashBytes ? known.chunk : undefined;
    if (chunk?.source !== chunkName) {
      chunk = compileChunk(source, chunkName, []);
      if (this.bytes + source.length > MAX_CACHED_SOURCE_BYTES) {
        this.chunks.clear();
        this.bytes = 0;
      }
      this.bytes += source.length;
      this.chunks.set(source, { chunk, hashedBy: hashBytes });
    }
    return instantiate(chunk, new Slot(environment), []);
  }
}
