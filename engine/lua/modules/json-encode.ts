import type { Bytes } from '../../../core/bytes';
import {
  charge,
  formatFloat,
  formatNumber,
  index,
  isTruthy,
  type LuaError,
  LuaTable,
  type LuaValue,
  libraryError,
  spend,
  typeName,
} from '../runtime';
import { ByteWriter } from './byte-writer';
import { fitsStack } from './c-api';
import { ARRAY_MARK, JSON_NULL, type JsonSettings } from './json-settings';

const QUOTE = 0x22;
const COMMA = 0x2c;
const COLON = 0x3a;

/** By byte; empty where the byte stands for itself. */
const ESCAPES: Bytes[] = Array.from({ length: 256 }, (_: unknown, byte: number): Bytes => {
  if (byte === 0x2f) return '\\/';
  if (byte === 0x7f) return '\\u007f';
  return byte < 0x20 || byte === QUOTE || byte === 0x5c ? JSON.stringify(String.fromCharCode(byte)).slice(1, -1) : '';
});
const IS_ESCAPED = Uint8Array.from(ESCAPES, (text: Bytes): number => text.length);

export function encodeJson(value: LuaValue, settings: JsonSettings): Bytes {
  const writer = new JsonWriter(settings);
  writer.value(value, 0, 1);
  return writer.finish();
}

function refusal(value: LuaValue, reason: string): LuaError {
  return libraryError(`Cannot serialise ${typeName(value)}: ${reason}`);
}

class JsonWriter extends ByteWriter {
  constructor(private readonly settings: JsonSettings) {
    super();
  }

  /** `slots` is how many values Redis would have on Lua's stack by now. */
  value(value: LuaValue, depth: number, slots: number): void {
    spend(1);
    charge('jsonEncoded');
    if (typeof value === 'string') this.string(value);
    else if (typeof value === 'number') this.bytes(this.numberText(value));
    else if (value instanceof LuaTable) this.table(value, depth + 1, slots);
    else if (typeof value === 'boolean') this.bytes(value ? 'true' : 'false');
    else if (value === undefined || value === JSON_NULL) this.bytes('null');
    else throw refusal(value, 'type not supported');
  }

  private table(table: LuaTable, depth: number, slots: number): void {
    if (depth > this.settings.encodeMaxDepth || !fitsStack(slots + 3)) {
      throw libraryError(`Cannot serialise, excessive nesting (${depth})`);
    }
    const marked =
      table.metatable !== undefined && this.settings.knowsArrayMarks && isTruthy(index(table.metatable, ARRAY_MARK));
    const length = marked ? table.length() : this.arrayLength(table);
    if (marked || length > 0) {
      this.byte(0x5b);
      for (let key = 1; key <= length; key++) {
        if (key > 1) this.byte(COMMA);
        this.value(table.get(key), depth, slots + 1);
      }
      this.byte(0x5d);
      return;
    }
    this.byte(0x7b);
    for (let at = table.advance(0); at > 0; ) {
      this.key(table.keyAt(at));
      this.value(table.valueAt(at), depth, slots + 2);
      at = table.advance(at);
      if (at > 0) this.byte(COMMA);
    }
    this.byte(0x7d);
  }

  /** The greatest key, if all keys are whole and positive, and not too sparse. Otherwise nothing above 0. */
  private arrayLength(table: LuaTable): number {
    let greatest = 0;
    let count = 0;
    spend((table.array.length + table.nodes.length) >> 4);
    for (let at = table.advance(0); at > 0; at = table.advance(at)) {
      const key = table.keyAt(at);
      if (typeof key !== 'number' || key < 1 || Math.floor(key) !== key) return 0;
      // Redis keeps it in a C int, which overflows.
      if (key > greatest) greatest = key < 2 ** 31 ? key : -(2 ** 31);
      count++;
    }
    const { sparseRatio, sparseSafeLength, sparseAsObject } = this.settings;
    if (sparseRatio === 0 || greatest <= Math.imul(count, sparseRatio) || greatest <= sparseSafeLength) return greatest;
    if (sparseAsObject) return 0;
    throw refusal(table, 'excessively sparse array');
  }

  private key(key: LuaValue): void {
    if (typeof key === 'string') this.string(key);
    else if (typeof key === 'number') this.string(this.numberText(key));
    else throw refusal(key, 'table key must be a number or string');
    this.byte(COLON);
  }

  private numberText(value: number): Bytes {
    const { precision, encodeInvalidNumbers } = this.settings;
    if (Number.isFinite(value)) return precision === 14 ? formatNumber(value) : formatFloat(value, 'g', precision);
    if (!encodeInvalidNumbers) throw refusal(value, 'must not be NaN or Inf');
    if (encodeInvalidNumbers === 'null') return 'null';
    return Number.isNaN(value) ? 'nan' : formatNumber(value);
  }

  /** Room is made for the text as it is, and then for the extra bytes of each escape. */
  private string(text: Bytes): void {
    let at = this.extend(text.length + 2);
    let { buffer } = this;
    buffer[at++] = QUOTE;
    for (let i = 0; i < text.length; i++) {
      const byte = text.charCodeAt(i);
      if (IS_ESCAPED[byte] === 0) {
        buffer[at++] = byte;
        continue;
      }
      const escaped = ESCAPES[byte];
      this.extend(escaped.length - 1);
      buffer = this.buffer;
      for (let j = 0; j < escaped.length; j++) buffer[at++] = escaped.charCodeAt(j);
    }
    buffer[at] = QUOTE;
  }
}
