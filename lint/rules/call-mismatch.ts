import { count } from '../../core/display';
import { type Input, isExact, literalOf, placedItems, type ScriptCall, THOUSAND } from '../../core/hosts/calls/call';
import type { Contract, Parameter, Parameters } from '../calls/contract';
import type { Fix } from '../finding';
import { type Rule, showCode } from './rule';
import { scaled } from './time-values';
import { type Time, timeOfName } from './time-words';
import { wordsOf } from './values';

interface Problem {
  message: string;
  fixes?: Fix[];
}

/** An input and the position that it lands in. */
interface Pair {
  input: Input;
  parameter: Parameter;
  /** Such as `ARGV[2]`. */
  label: string;
}

/** Each of these inputs is compared with every other's place. */
const MAX_COMPARED = 100;

/** These words do not tell one value from another. */
const FILLER = /^(?:the|a|of|in|str|string|arg|param|val|num|ms|millis|milliseconds|secs?|seconds|s)$/;

const GENERAL_WORD = /^(?:key|id|name|value)$/;

export const callMismatch: Rule = {
  id: 'call-mismatch',
  severity: 'warning',
  summary: "A host program's call that disagrees with its script, or with its client library.",
  checkHost({ calls, contractOf, report }) {
    for (const call of calls) {
      const contract = contractOf(call);
      const pairs = contract ? pairsOf(call, contract) : [];
      // After a wrong form, count or order, each value is in the wrong place.
      const first =
        formProblem(call) ??
        (contract && countProblem(call, contract)) ??
        orderProblem(call, pairs.slice(0, MAX_COMPARED));
      const problems = first ? [first] : pairs.flatMap((pair) => timeProblem(call, pair) ?? []);
      for (const { message, fixes } of problems) report(call.head, message, { script: call.script, fixes });
    }
  },
};

function pairsOf({ keys, args }: ScriptCall, contract: Contract): Pair[] {
  return (['KEYS', 'ARGV'] as const).flatMap((table) => {
    const [list, { parameters }] = table === 'KEYS' ? [keys, contract.keys] : [args, contract.args];
    const items = placedItems(list, parameters.length).slice(0, parameters.length);
    return items.map((input, at) => ({ input, parameter: parameters[at], label: `${table}[${at + 1}]` }));
  });
}

function formProblem({ wrongForm, client }: ScriptCall): Problem | undefined {
  if (!wrongForm?.rewrite) return wrongForm;
  const { range, text, certain } = wrongForm.rewrite;
  return { ...wrongForm, fixes: [{ title: `Call it as ${client} expects`, certain, edits: [{ range, text }] }] };
}

function required({ parameters }: Parameters): number {
  return parameters.findLastIndex(({ isRequired }) => isRequired) + 1;
}

function isNumber(input: Input | undefined): boolean {
  return input !== undefined && /^\d+$/.test(literalOf(input) ?? '');
}

/** A call that gives the key count again, though the definition has it. */
function repeatedCount({ keys, args, count: keyCount }: ScriptCall, contract: Contract): Problem | undefined {
  const [first, second] = [...keys.items, ...args.items];
  if (!keyCount?.isDefined || !second || keyCount.value === 0 || literalOf(first) !== `${keyCount.value}`)
    return undefined;
  const total = keys.items.length + args.items.length;
  const certain =
    isExact(args) && total - 1 === keyCount.value + contract.args.parameters.length && !contract.args.variadic;
  const isInRow = first.code === `${keyCount.value}` && first.range.file === second.range.file;
  const range = { ...first.range, end: second.range.start };
  return {
    message: `The script's definition has the key count already, so this ${showCode(first.code)} becomes KEYS[1], and each value after it moves by one.`,
    fixes:
      isInRow && second.range.start - first.range.end < 4
        ? [{ title: 'Remove the key count', certain, edits: [{ range, text: '' }] }]
        : [],
  };
}

function countProblem(call: ScriptCall, contract: Contract): Problem | undefined {
  const { keys, args, count: keyCount } = call;
  const repeated = repeatedCount(call, contract);
  if (repeated) return repeated;
  const [keysGiven, argsGiven] = [keyCount?.value ?? keys.items.length, args.items.length];
  const [keysRead, argsRead] = [contract.keys.parameters.length, contract.args.parameters.length];
  if (keyCount && isExact(keys) && keys.items.length < keyCount.value) {
    const message = `The key count is ${keyCount.value}, but the call passes ${count(keys.items.length, 'value')}, so Redis refuses it.`;
    return { message };
  }
  const lacksKeys = (keyCount !== undefined || isExact(keys)) && keysGiven < required(contract.keys);
  const lacksArgs = isExact(args) && argsGiven < required(contract.args);
  const moved = movedInput(call, contract, lacksKeys, lacksArgs);
  if (moved) {
    const [from, to] = keysGiven < keysRead ? ['key', 'ARGV'] : ['argument', 'KEYS'];
    const cause = keyCount
      ? `The key count${keyCount.isDefined ? ' in the definition' : ''} is ${keysGiven}`
      : `The call passes ${count(keysGiven, 'key')}`;
    const edits = keyCount?.range ? [{ range: keyCount.range, text: `${keysRead}` }] : [];
    return {
      message: `${cause}, but the script reads ${count(keysRead, 'key')} and ${count(argsRead, 'argument')}. So the ${from} ${showCode(moved.code)} lands in ${to}.`,
      // The call may instead lack one value and have another too many.
      fixes: edits.length > 0 ? [{ title: `Change the key count to ${keysRead}`, certain: false, edits }] : [],
    };
  }
  if (!lacksKeys && !lacksArgs) return undefined;
  const [table, noun, given, { parameters }] = lacksKeys
    ? ['KEYS', 'key', keysGiven, contract.keys]
    : ['ARGV', 'argument', argsGiven, contract.args];
  const at = parameters.findIndex(({ isRequired }, index) => isRequired && index >= given);
  const name = parameters[at].names[0] ? ` (${showCode(parameters[at].names[0])})` : '';
  return {
    message: `The script uses ${table}[${at + 1}]${name}, but this call passes ${given === 0 ? `no ${noun}s` : count(given, noun)}, so that is nil.`,
  };
}

/** The first value on the wrong side of the line between keys and arguments, where the call has all that is needed. */
function movedInput(
  { keys, args }: ScriptCall,
  contract: Contract,
  lacksKeys: boolean,
  lacksArgs: boolean,
): Input | undefined {
  const keysRead = contract.keys.parameters.length;
  const total = keys.items.length + args.items.length;
  if (!isExact(keys) || !isExact(args) || contract.keys.variadic || keys.items.length === keysRead) return undefined;
  if (
    total < keysRead + required(contract.args) ||
    (total > keysRead + contract.args.parameters.length && !contract.args.variadic)
  )
    return undefined;
  const isKey = keys.items.length < keysRead;
  const moved = isKey ? args.items[0] : keys.items[keysRead];
  if (isKey ? lacksKeys : lacksArgs) return moved;
  // The script can do without it, so only the value itself can show where it was meant to go.
  const [meant] = isKey ? contract.keys.parameters.slice(keys.items.length) : contract.args.parameters;
  const isMeant =
    meant && likeness(moved, meant) === 2 && !(isKey && likeness(moved, contract.args.parameters[0] ?? meant) > 0);
  return isMeant || (!isKey && isNumber(moved) && (meant !== undefined || contract.args.variadic)) ? moved : undefined;
}

function plainWords(name: string): string[] {
  return (name.match(/\d+|\D+/g) ?? [])
    .flatMap((part) => (/\d/.test(part) ? part : wordsOf(part)))
    .filter((word) => !FILLER.test(word));
}

/** 2 where an input has a parameter's name, 1 where one name is a part of the other, and less where they share a word. */
function likeness(input: Input, { names, roles }: Parameter): number {
  // A key that is written in place is named by its text.
  const text = input.template.filter((part) => typeof part === 'string').join(' ');
  const own = plainWords(input.name ?? (text.includes(':') ? text : ''));
  const scores = (names.length > 0 ? names : roles).map(plainWords).map((words) => {
    const shared = own.filter((word) => words.includes(word));
    if (shared.length === own.length && shared.length === words.length) return shared.length > 0 ? 2 : 0;
    const telling = shared.filter((word) => !GENERAL_WORD.test(word)).length;
    return telling > 0 && shared.length === Math.min(own.length, words.length) ? 1 : telling / (telling + 1);
  });
  return Math.max(0, ...scores);
}

/** Values that each fit another's place better than their own. */
function orderProblem({ source }: ScriptCall, pairs: Pair[]): Problem | undefined {
  const betterPlace = (pair: Pair): Pair | undefined => {
    const scores = pairs.map(({ parameter, label }) => {
      const score = likeness(pair.input, parameter);
      if (label[0] === pair.label[0]) return score;
      // A key often shares words with the argument that it is made from.
      const isKey = pair.label.startsWith('KEYS') && /key$|^$/i.test(pair.input.name ?? '');
      return score < 1 || isKey ? 0 : score;
    });
    const best = Math.max(...scores);
    const isClear = best > likeness(pair.input, pair.parameter) && scores.indexOf(best) === scores.lastIndexOf(best);
    return isClear ? pairs[scores.indexOf(best)] : undefined;
  };
  const places = new Map(pairs.map((pair) => [pair, betterPlace(pair)]));
  for (const start of pairs) {
    const ring = [start];
    for (let next = places.get(start); next && !ring.includes(next); next = places.get(next)) ring.push(next);
    if (ring.length < 2 || places.get(ring[ring.length - 1]) !== start) continue;
    const clauses = ring.map(({ input, parameter, label }) => {
      const meaning = parameter.names[0]
        ? `calls ${showCode(parameter.names[0])}`
        : `uses as the ${parameter.roles[0]}`;
      return `${showCode(input.code)} is passed as ${label}, which the script ${meaning}.`;
    });
    const edits = ring.map((pair) => ({ range: (places.get(pair) as Pair).input.range, text: pair.input.code }));
    const isHere = edits.every(({ range }) => range.file === source.path);
    // The caller may mean it, as in a refund that swaps `from` and `to`.
    const fixes = isHere ? [{ title: "Pass them in the script's order", certain: false, edits }] : [];
    return { message: `These values are in the wrong order. ${clauses.join(' ')}`, fixes };
  }
  return undefined;
}

function timeOf({ measures }: Input, wanted: Time): Time {
  const times = measures.map(({ name, factor, isTerm }) => {
    const time = factor === 1 ? timeOfName(name) : scaled(timeOfName(name), factor);
    return isTerm ? { unit: time.unit } : time;
  });
  const clockAt = measures.findIndex(({ name, isTerm }) => !isTerm && name.startsWith('now '));
  // Hardly anyone writes `n * 1000` for a number of seconds.
  const isScaledUp =
    wanted.unit?.name === 'seconds' && measures.some(({ name, factor }) => name === THOUSAND && factor >= 1);
  const guess: Time['unit'] = isScaledUp ? { name: 'milliseconds', why: '' } : undefined;
  return { unit: times.find(({ unit }) => unit)?.unit ?? guess, kind: times[Math.max(clockAt, 0)]?.kind };
}

function timeProblem({ client }: ScriptCall, { input, parameter: { time }, label }: Pair): Problem | undefined {
  const { unit, kind } = timeOf(input, time);
  const start = `${showCode(input.code)}, given as ${label}, is`;
  if (time.unit && input.isGoDuration && client === 'go-redis')
    return {
      message: `${start} a time.Duration, which go-redis sends in nanoseconds, but ${time.unit.why}. Convert it.`,
    };
  if (time.unit && unit && unit.name !== time.unit.name)
    return { message: `${start} in ${unit.name}, but ${time.unit.why}. Convert it.` };
  if (time.kind && kind && kind.name !== time.kind.name)
    return {
      message: `${start} ${kind.name === 'instant' ? 'a Unix time' : 'a duration'}, but ${time.kind.why}${kind.name === 'instant' ? ' from now' : ''}. Convert it.`,
    };
  return undefined;
}
