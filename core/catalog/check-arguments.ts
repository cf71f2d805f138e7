import { type Bytes, toText } from '../bytes';
import { parseDouble } from '../double';
import type { Argument } from './arguments';
import type { Command } from './catalog';
import { commandLabel } from './catalog';
import type { ArgumentMatch, Words } from './match-arguments';

/** Why Redis refuses a command whatever its unknown words are. */
export interface ArgumentProblem {
  /** `count`: words are missing or left over. `option`: a word is no option of the command. */
  kind: 'count' | 'option' | 'value';
  at: number;
  message: string;
  /** For `option`, the keywords that could stand there. */
  expected?: string[];
}

/** Commands that Redis parses in ways that their documented syntax does not show. */
const LOOSE_SYNTAX = /^(v[a-z]+|cluster\|.*|migrate|ar[a-z]+|lolwut|pfdebug|trimslots)$/;
const EXPIRY_SETTERS = /^(set|setex|psetex|getex|msetex)$/;

/** The first problem with a command whose number of words fits its arity. */
export function findArgumentProblem(command: Command, words: Words, match: ArgumentMatch): ArgumentProblem | undefined {
  if (LOOSE_SYNTAX.test(command.name)) return undefined;
  const problem = describeMismatch(command, words, match);
  if (problem?.kind === 'count') return problem;
  for (const [at, argument] of match.values.entries()) {
    const word = words[at];
    const wanted = argument && word !== undefined && wantedInstead(command, argument, word, match);
    if (!wanted) continue;
    const message = `The ${argument.name} of ${commandLabel(command)} must be ${wanted}, so Redis refuses ${quote(word)}.`;
    return { kind: 'value', at, message };
  }
  return problem ?? findConflict(command, words, match);
}

function quote(word: Bytes): string {
  return `'${toText(word.length > 40 ? `${word.slice(0, 40)}...` : word)}'`;
}

function describeMismatch(command: Command, words: Words, { mismatch }: ArgumentMatch): ArgumentProblem | undefined {
  if (!mismatch) return undefined;
  const { at } = mismatch;
  const label = commandLabel(command);
  const word = words[at];
  switch (mismatch.kind) {
    case 'conflict':
      return conflict(command, at, word?.toUpperCase(), words[mismatch.other]?.toUpperCase());
    case 'unexpected': {
      const { expected } = mismatch;
      if (expected.length === 0) return { kind: 'count', at, message: `${label} takes no more arguments here.` };
      const found = word === undefined ? 'needs a keyword here' : `has no option ${quote(word)}`;
      return { kind: 'option', at, expected, message: `${label} ${found}. It takes ${expected.join(', ')}.` };
    }
    case 'missing-value':
      // BITFIELD takes OVERFLOW with nothing after it.
      if (command.name === 'bitfield' && mismatch.argument.type === 'oneof') return undefined;
      return {
        kind: 'value',
        at,
        message: `${label} needs the ${mismatch.argument.name} after ${word?.toUpperCase()}.`,
      };
    case 'unpaired':
      return {
        kind: 'count',
        at,
        message: `${label} takes these in groups, and the last has no ${mismatch.argument.name}.`,
      };
    case 'missing':
      return { kind: 'count', at, message: `${label} is missing an argument: ${mismatch.argument.name}.` };
  }
}

function conflict(command: Command, at: number, option?: string, other?: string): ArgumentProblem {
  return { kind: 'value', at, message: `${commandLabel(command)} refuses ${option} together with ${other}. Keep one.` };
}

/** The rules between options that the syntax tree cannot hold. */
function findConflict(
  command: Command,
  words: Words,
  { options, certain }: ArgumentMatch,
): ArgumentProblem | undefined {
  const pairs = command.name === 'zadd' ? ['GT NX', 'LT NX'] : command.name === 'zrange' ? ['WITHSCORES BYLEX'] : [];
  for (const [option, other] of pairs.map((pair) => pair.split(' '))) {
    const at = options.get(option);
    if (at !== undefined && options.has(other)) return conflict(command, at, option, other);
  }
  const limit = options.get('LIMIT');
  const byRank = /^zrange(store)?$/.test(command.name) && !options.has('BYSCORE') && !options.has('BYLEX');
  if (!certain || !byRank || limit === undefined || (words[limit + 2] ?? '-1') === '-1') return undefined;
  return { kind: 'value', at: limit, message: `${commandLabel(command)} takes LIMIT only with BYSCORE or BYLEX.` };
}

type ValueKind = Argument['type'] | 'score-bound' | 'lex-bound';

/** Corrects the documented type where Redis reads the word otherwise. */
export function argumentKind({ name }: Command, argument: Argument, { options, certain }: ArgumentMatch): ValueKind {
  const isBound = /^(min|max|start|stop)$/.test(argument.name);
  if (isBound && /^zrange(store)?$/.test(name)) {
    if (options.has('BYSCORE')) return 'score-bound';
    if (options.has('BYLEX')) return 'lex-bound';
    return certain ? 'integer' : 'string';
  }
  if (isBound && name.includes('lex')) return 'lex-bound';
  if (isBound && argument.type === 'double') return 'score-bound';
  if (argument.name === 'weight' || (name === 'zincrby' && argument.name === 'increment')) return 'double';
  const isFreeForm = /digest|cursor/.test(argument.name) || (argument.name === 'offset' && name.startsWith('bitfield'));
  return isFreeForm ? 'string' : argument.type;
}

function wantedInstead(command: Command, argument: Argument, word: Bytes, match: ArgumentMatch): string | undefined {
  switch (argumentKind(command, argument, match)) {
    case 'integer':
    case 'unix-time':
      if (!/^(0|-?[1-9]\d*)$/.test(word)) return 'a whole number';
      return EXPIRY_SETTERS.test(command.name) && /seconds$/.test(argument.name) && Number(word) <= 0
        ? 'above 0'
        : undefined;
    case 'double':
      return parseDouble(word) === undefined ? 'a number' : undefined;
    case 'score-bound':
      return /^\(?\s*([-+]?(inf(inity)?|0x[\da-f.p+-]+|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?))?$/i.test(word)
        ? undefined
        : "a number such as '5', '(5' or '-inf'";
    case 'lex-bound':
      return /^([[(]|[-+]$)/.test(word) ? undefined : "'-', '+', or text after '[' or '('";
    default:
      return undefined;
  }
}
