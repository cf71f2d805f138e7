// The JSON commands that change numbers, strings and booleans.
import type { Bytes } from '../../../core/bytes';
import type { Reply } from '../../../core/reply';
import { ReplyError } from '../../errors';
import type { KeyEvent } from '../../keyspace/events';
import { pow } from '../../numeric/elementary';
import { type ItemType, isFloatType, roundToType } from '../../values/json/array';
import { formatJson } from '../../values/json/format';
import { isArray, isInt64, isNumber } from '../../values/json/tree';
import type { Family, Handler } from '../handler';
import { changeEach, parseOperand, pathArgument, textArgument, wrongJsonType } from './access';
import { toPath } from './path';
import { numberReply } from './reading';

const OVERFLOW = new ReplyError('ERR numeric overflow');
const NOT_A_NUMBER = new ReplyError('ERR result is not a number');

interface Operation {
  event: KeyEvent;
  /** Gives nothing where the result is surely too large. */
  onIntegers(a: bigint, b: bigint): bigint | undefined;
  onFloats(a: number, b: number): number;
}

/** `type` is that of the items around the number. An array of integers also takes unsigned ones. */
function compute(operation: Operation, a: bigint | number, b: bigint | number, type: ItemType): bigint | number {
  const fits = (value: bigint | number | undefined): value is bigint =>
    typeof value === 'bigint' && (isInt64(value) || (type === 'integer' && BigInt.asUintN(64, value) === value));
  if (fits(a) && fits(b)) {
    const exact = operation.onIntegers(a, b);
    if (!fits(exact)) throw OVERFLOW;
    return exact;
  }
  const result = operation.onFloats(Number(a), Number(b));
  if (!Number.isFinite(result)) throw type === 'F32' || type === 'F64' ? OVERFLOW : NOT_A_NUMBER;
  const rounded = isFloatType(type) ? roundToType(result, type) : result;
  return Number.isFinite(rounded) ? rounded : result;
}

/** RESP3 gets a list of numbers, even for a legacy path. RESP2 gets JSON text. */
function arithmetic(operation: Operation): Handler {
  return (argv, connection) => {
    const path = pathArgument(argv, 2);
    const text = textArgument(argv, 3);
    const asText = connection.resp === 2;
    const reply = changeEach(connection, argv[1], asText ? path : { ...path, legacy: false }, {
      event: operation.event,
      accepts: isNumber,
      otherwise: 'does not contains a number',
      apply(value, steps, document) {
        const operand = parseOperand(text);
        if (!isNumber(operand)) throw new ReplyError('bad input number');
        const parent = document.get(steps.slice(0, -1));
        const result = compute(operation, value, operand, isArray(parent) ? parent.itemType : 'mixed');
        document.set(steps, result);
        return asText ? formatJson(result) : numberReply(result);
      },
    });
    return asText && Array.isArray(reply) ? `[${reply.map(String).join(',')}]` : reply;
  };
}

const toggle: Handler = (argv, connection) => {
  const path = pathArgument(argv, 2);
  return changeEach(connection, argv[1], path, {
    event: 'json.toggle',
    accepts: (value) => typeof value === 'boolean',
    otherwise: 'not a bool',
    apply(value, steps, document): Reply {
      document.set(steps, !value);
      return path.legacy ? `${!value}` : Number(!value);
    },
  });
};

const append: Handler = (argv, connection) => {
  const path = argv.length > 3 ? pathArgument(argv, 2) : toPath();
  const text = textArgument(argv, argv.length > 3 ? 3 : 2);
  return changeEach<Bytes>(connection, argv[1], path, {
    event: 'json.strappend',
    accepts: (value) => typeof value === 'string',
    otherwise: 'not a string',
    apply(value, steps, document) {
      const suffix = parseOperand(text);
      if (typeof suffix !== 'string') throw wrongJsonType('string');
      connection.engine.watchdog.reserve(value.length + suffix.length);
      document.set(steps, value + suffix);
      return value.length + suffix.length;
    },
  });
};

export const JSON_SCALARS: Family = {
  'json.toggle': toggle,
  'json.strappend': append,
  'json.numincrby': arithmetic({ event: 'json.numincrby', onIntegers: (a, b) => a + b, onFloats: (a, b) => a + b }),
  'json.nummultby': arithmetic({ event: 'json.nummultby', onIntegers: (a, b) => a * b, onFloats: (a, b) => a * b }),
  'json.numpowby': arithmetic({
    event: 'json.numpowby',
    onIntegers: (a, b) => (b >= 0n && b <= (a * a <= 1n ? 0xffffffffn : 64n) ? a ** b : undefined),
    onFloats: pow,
  }),
};
