import type { Bytes } from '../../../core/bytes';
import { Dict } from '../../keyspace/dict';
import { JsonArray } from './array';

/**
 * A JSON value. A bigint is a number written as an integer, and a number one written with a fraction or an exponent.
 * An object is a `Dict`, whose order is the module's: the last member takes the place of a deleted one.
 */
export type Json = null | boolean | bigint | number | Bytes | JsonArray | JsonObject;
export type JsonObject = Dict<Json>;

/** A member's name, or an item's index. */
export type Step = Bytes | number;

/** The module refuses values that are nested this deep. */
export const MAX_DEPTH = 128;

export function isObject(value: Json | undefined): value is JsonObject {
  return value instanceof Dict;
}

export function isArray(value: Json | undefined): value is JsonArray {
  return value instanceof JsonArray;
}

export function isNumber(value: Json | undefined): value is bigint | number {
  return typeof value === 'bigint' || typeof value === 'number';
}

/** The module treats a larger integer as a double, but prints it in full. */
export function isInt64(value: Json | undefined): value is bigint {
  return typeof value === 'bigint' && BigInt.asIntN(64, value) === value;
}

/** What JSON.TYPE says. */
export function typeName(value: Json): string {
  if (value === null) return 'null';
  if (typeof value === 'object') return isArray(value) ? 'array' : 'object';
  return typeof value === 'bigint' ? 'integer' : typeof value;
}

export function childrenOf(value: Json): readonly Json[] {
  return isArray(value) ? value.items : isObject(value) ? value.values : [];
}

export function childAt(value: Json | undefined, step: Step): Json | undefined {
  if (typeof step === 'number') return isArray(value) ? value.items[step] : undefined;
  return isObject(value) ? value.get(step) : undefined;
}

export function depthOf(value: Json): number {
  if (value === null || typeof value !== 'object') return 0;
  return 1 + childrenOf(value).reduce<number>((deepest, child) => Math.max(deepest, depthOf(child)), 0);
}

export function cloneJson(value: Json): Json {
  if (isArray(value)) return new JsonArray(value.items.map(cloneJson), value.itemType);
  if (!isObject(value)) return value;
  const copy: JsonObject = new Dict();
  for (const [at, name] of value.keys.entries()) copy.set(name, cloneJson(value.values[at]));
  return copy;
}

/** Members may be in any order. `sameScalar` decides whether 1 is 1.0. */
export function isEqual(a: Json, b: Json | undefined, sameScalar: (a: Json, b: Json | undefined) => boolean): boolean {
  if (isArray(a) && isArray(b)) {
    return a.items.length === b.items.length && a.items.every((item, at) => isEqual(item, b.items[at], sameScalar));
  }
  if (isObject(a) && isObject(b)) {
    return a.size === b.size && a.keys.every((name, at) => isEqual(a.values[at], b.get(name), sameScalar));
  }
  return sameScalar(a, b);
}
