import { Userdata } from '../runtime';

/** `cjson.null`. */
export const JSON_NULL = new Userdata();

/** A table whose metatable has this field is always a JSON array. */
export const ARRAY_MARK = '__is_cjson_array';

/** `'null'` is only for `encodeInvalidNumbers`. */
type Switch = boolean | 'null';

/** The settings of one cjson module. They last from one script to the next. */
export function defaultJsonSettings(knowsArrayMarks = true): JsonSettings {
  return {
    knowsArrayMarks,
    sparseAsObject: false,
    sparseRatio: 2,
    sparseSafeLength: 10,
    encodeMaxDepth: 1000,
    decodeMaxDepth: 1000,
    precision: 14,
    keepBuffer: true,
    encodeInvalidNumbers: false,
    decodeInvalidNumbers: true,
    markArrays: false,
  };
}

export type SwitchName =
  'sparseAsObject' | 'keepBuffer' | 'encodeInvalidNumbers' | 'decodeInvalidNumbers' | 'markArrays';
export type NumberName = 'sparseRatio' | 'sparseSafeLength' | 'encodeMaxDepth' | 'decodeMaxDepth' | 'precision';
export type JsonSettings = Record<SwitchName, Switch> & Record<NumberName, number> & { knowsArrayMarks: boolean };
