// How commands read `FIELDS numfields field...` in Valkey: all options come before it.
import type { Bytes } from '../../../core/bytes';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { absoluteTime, invalidExpireTime, isTimeUnit, type TimeUnit } from '../expiry-times';
import { conditionsOf } from '../generic/expiry';
import { int64Argument, integerArgument } from '../numbers';
import type { AccessOptions, FieldSyntax } from './options';

const BAD_COUNT = new ReplyError('ERR numfields should be greater than 0 and match the provided number of fields');

/** The words after the count at `argv[at]`, `width` of them for each field. */
function counted(argv: Bytes[], at: number, width = 1, problem: ReplyError = BAD_COUNT): Bytes[] {
  const count = integerArgument(argv[at]);
  if (count <= 0 || count * width !== argv.length - at - 1) throw problem;
  return argv.slice(at + 1);
}

/** The place of the word FIELDS, from `argv[from]` on. */
function keywordAt(argv: Bytes[], from: number): number {
  const at = argv.findIndex((word, index) => index >= from && word.toLowerCase() === 'fields');
  if (at < 0 || at === argv.length - 1) throw BAD_COUNT;
  return at;
}

function fieldTime(bytes: Bytes, unit: TimeUnit, now: number, commandName: Bytes): number {
  const amount = int64Argument(bytes);
  if (amount < 0) throw invalidExpireTime(commandName);
  return Number(absoluteTime(amount, unit, now, commandName));
}

export const FIELDS_LAST: FieldSyntax = {
  argumentsFirst: true,
  // The word FIELDS itself is not checked here.
  plain: (argv) => counted(argv, 3, 1, /^h(persist|getdel)$/i.test(argv[0]) ? BAD_COUNT : SYNTAX_ERROR),
  expire(argv, unit, now) {
    const end = keywordAt(argv, 3);
    const conditions = conditionsOf(argv.slice(3, end));
    return { conditions, fields: counted(argv, end + 1), time: fieldTime(argv[2], unit, now, argv[0]) };
  },
  access(argv, command, now, dialect) {
    const sets = command === 'hsetex';
    const end = keywordAt(argv, 2);
    const options: AccessOptions = { fields: [] };
    const choose = <Name extends 'expiry' | 'condition' | 'presence'>(
      name: Name,
      option: AccessOptions[Name],
    ): void => {
      if ((options[name] ?? option) !== option) throw SYNTAX_ERROR;
      options[name] = option;
    };
    let amount = '';
    for (let at = 2; at < end; at++) {
      const option = argv[at].toLowerCase();
      if (isTimeUnit(option) && at + 1 < end) {
        choose('expiry', option);
        amount = argv[++at];
      } else if (option === (sets ? 'keepttl' : 'persist')) choose('expiry', option);
      else if (sets && (option === 'fnx' || option === 'fxx')) choose('condition', option);
      else if (sets && (option === 'nx' || option === 'xx') && dialect.hasOption(command, option))
        choose('presence', option);
      else throw SYNTAX_ERROR;
    }
    options.fields = counted(argv, end + 1, sets ? 2 : 1);
    if (isTimeUnit(options.expiry)) options.time = fieldTime(amount, options.expiry, now, command);
    return options;
  },
};
