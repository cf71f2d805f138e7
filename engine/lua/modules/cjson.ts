import type { Bytes } from '../../../core/bytes';
import {
  argumentError,
  checkInt,
  checkOption,
  checkString,
  type LuaTable,
  type LuaValue,
  type NativeFunction,
} from '../runtime';
import { tableOf } from './c-api';
import { decodeJson } from './json-decode';
import { encodeJson } from './json-encode';
import { defaultJsonSettings, JSON_NULL, type JsonSettings, type NumberName, type SwitchName } from './json-settings';

/** Changes a setting if its argument is not nil, and gives the setting's value. */
type Option = (settings: JsonSettings, args: LuaValue[], index: number) => LuaValue;

function numberOption(name: NumberName, min: number, max: number = 2 ** 31 - 1): Option {
  return (settings: JsonSettings, args: LuaValue[], index: number): LuaValue => {
    if (args[index] === undefined) return settings[name];
    const value = checkInt(args, index);
    // Redis blames the first argument, whichever it was.
    if (value < min || value > max) throw argumentError(0, `expected integer between ${min} and ${max}`);
    settings[name] = value;
    return value;
  };
}

function switchOption(name: SwitchName, words: readonly string[] = ['off', 'on']): Option {
  return (settings: JsonSettings, args: LuaValue[], index: number): LuaValue => {
    const value = args[index];
    if (typeof value === 'boolean') settings[name] = value;
    else if (value !== undefined) {
      const word = checkOption(args, index, words);
      settings[name] = word === 'null' ? word : word === 'on';
    }
    return settings[name];
  };
}

function checkOneArgument(args: LuaValue[]): void {
  if (args.length !== 1) throw argumentError(0, 'expected 1 argument');
}

export function createCjson(settings: JsonSettings): LuaTable {
  const setter =
    (...options: Option[]): NativeFunction =>
    (args: LuaValue[]): LuaValue[] => {
      if (args.length > options.length) throw argumentError(options.length, 'found too many arguments');
      return options.map((option, index) => option(settings, args, index));
    };
  return tableOf({
    encode(args: LuaValue[]): Bytes {
      checkOneArgument(args);
      return encodeJson(args[0], settings);
    },
    decode(args: LuaValue[]): LuaValue {
      checkOneArgument(args);
      return decodeJson(checkString(args, 0), settings);
    },
    ...(settings.knowsArrayMarks && { decode_array_with_array_mt: setter(switchOption('markArrays')) }),
    encode_sparse_array: setter(
      switchOption('sparseAsObject'),
      numberOption('sparseRatio', 0),
      numberOption('sparseSafeLength', 0),
    ),
    encode_max_depth: setter(numberOption('encodeMaxDepth', 1)),
    decode_max_depth: setter(numberOption('decodeMaxDepth', 1)),
    encode_number_precision: setter(numberOption('precision', 1, 14)),
    encode_keep_buffer: setter(switchOption('keepBuffer')),
    encode_invalid_numbers: setter(switchOption('encodeInvalidNumbers', ['off', 'on', 'null'])),
    decode_invalid_numbers: setter(switchOption('decodeInvalidNumbers')),
    new: (): LuaTable => createCjson(defaultJsonSettings(settings.knowsArrayMarks)),
    null: JSON_NULL,
    _NAME: 'cjson',
    _VERSION: '2.1.0',
  });
}
