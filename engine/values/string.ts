import { type Bytes, toBuffer } from '../../core/bytes';
import type { Dialect } from '../../core/dialect/dialect';
import { dialectOf } from '../../core/dialect/dialect';
import type { Row } from '../../core/key-snapshot';
import { parseInteger } from '../commands/numbers';
import type { Value } from '../keyspace/value';
import type { Watchdog } from '../watchdog';

/** How Redis came to store a string, which decides its encoding: as sent, as a float's digits, or edited in place. */
export type StringOrigin = 'argument' | 'digits' | 'edited';

interface Editable {
  /** The contents: the start of `store`, whose rest is zeros. */
  view: Buffer;
  store: Buffer;
  /** The contents as a string, until the next edit. */
  text: Bytes | undefined;
}

/** An immutable JS string, until a command needs its bytes in a buffer. */
export class StringValue implements Value {
  private data: Bytes | Editable;

  /** A Buffer is taken over, not copied. */
  constructor(
    contents: Bytes | Buffer = '',
    private origin: StringOrigin = typeof contents === 'string' ? 'argument' : 'edited',
  ) {
    this.data = typeof contents === 'string' ? contents : { view: contents, store: contents, text: undefined };
  }

  get type(): 'string' {
    return 'string';
  }

  get size(): number {
    return typeof this.data === 'string' ? this.data.length : this.data.view.length;
  }

  get encoding(): string {
    return this.encodingUnder('');
  }

  /** A short string is kept in one block with its header, and on newer servers with its key. */
  encodingUnder(key: Bytes, { embeddedString }: Dialect = dialectOf(), expires = false): string {
    const beside = (embeddedString.withKey ? key.length : 0) + (expires ? embeddedString.expirySize : 0);
    if (this.origin === 'argument' && parseInteger(this.bytes) !== undefined) return 'int';
    return this.origin === 'edited' || beside + this.size > embeddedString.size ? 'raw' : 'embstr';
  }

  /** A string that was too long to embed beside its key stays raw under a shorter one. */
  leave(key: Bytes, dialect: Dialect): void {
    if (this.encodingUnder(key, dialect) === 'raw') this.origin = 'edited';
  }

  get bytes(): Bytes {
    const { data } = this;
    if (typeof data === 'string') return data;
    data.text ??= data.view.toString('latin1');
    return data.text;
  }

  /** Replaces the contents. */
  assign(bytes: Bytes, origin: StringOrigin = 'argument'): void {
    this.data = bytes;
    this.origin = origin;
  }

  /** The bytes from `start` up to, but not including, `end`. */
  slice(start: number, end: number): Bytes {
    return typeof this.data === 'string' ? this.data.slice(start, end) : this.data.view.toString('latin1', start, end);
  }

  /** The contents, only to read. O(1) after the first call. */
  view(): Buffer {
    return this.editable().view;
  }

  /** The contents to change in place, padded with zeros to at least `size` bytes. Amortized O(1). */
  edit(size = 0, watchdog?: Watchdog): Buffer {
    const data = this.editable();
    if (size > data.store.length) {
      const capacity = Math.max(size, Math.ceil(data.store.length * 1.5));
      watchdog?.reserve(capacity);
      // Small buffers from Node's pool cost far less than ones with memory of their own.
      data.store = capacity < Buffer.poolSize / 2 ? Buffer.allocUnsafe(capacity).fill(0) : Buffer.alloc(capacity);
      data.view.copy(data.store);
    }
    if (size > data.view.length) data.view = data.store.subarray(0, size);
    data.text = undefined;
    this.origin = 'edited';
    return data.view;
  }

  clone(): StringValue {
    return new StringValue(typeof this.data === 'string' ? this.data : Buffer.from(this.data.view), this.origin);
  }

  rows(): Row[] {
    return [{ value: this.bytes }];
  }

  private editable(): Editable {
    if (typeof this.data === 'string') {
      const store = toBuffer(this.data);
      this.data = { view: store, store, text: undefined };
    }
    return this.data;
  }
}
