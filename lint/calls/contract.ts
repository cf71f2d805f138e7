// What a script asks of its callers, and what it may answer.
import type { Node } from 'luaparse';
import { blocksAround } from '../../analysis/blocks';
import { alternativesOf, sourcesOf } from '../../analysis/derivation';
import { type CommandUse, type Contents, indicesRead } from '../../analysis/uses';
import { constantOf, numberConstant, type Operand, type Table, type Value } from '../../analysis/value';
import { toText } from '../../core/bytes';
import { cached } from '../../core/cached';
import { contains, descendants, pathAt, type Span } from '../../core/lua/syntax-tree';
import type { Script } from '../../core/script/script';
import { type InputList, inferSignature } from '../../core/script/signature';
import { contextFor } from '../lint-script';
import { isEquality } from '../rules/conditions';
import { optionalTest } from '../rules/input-mismatch';
import type { RuleContext } from '../rules/rule';
import { TIME_ARGUMENT } from '../rules/time-unit';
import { scaled, timeReader } from '../rules/time-values';
import type { Time, Unit } from '../rules/time-words';
import { namesGivenTo } from '../rules/values';
import { replyShapes } from './reply-shapes';

/** Enough for the scripts of all open files. */
const MAX_KEPT = 1000;
/** In a script with more functions and tests of inputs, every input counts as optional. This keeps the time linear. */
const MAX_SPANS = 500;

/** One position of KEYS or ARGV. */
export interface Parameter {
  /** What the header or a local calls it. */
  names: string[];
  /** Where it has no name, what the commands that get it call it. */
  roles: string[];
  /** The script uses it with no test, whatever the other inputs are. */
  isRequired: boolean;
  isRead: boolean;
  /** Each `why` is a clause such as "EXPIRE takes seconds". */
  time: Time;
}

export interface Parameters {
  parameters: Parameter[];
  /** It may take more, as with `#ARGV` or `unpack(KEYS)`. */
  variadic: boolean;
}

export interface Contract {
  keys: Parameters;
  args: Parameters;
  /** Such as `integer` or `nil`. */
  replies: string[];
}

const KEEPS_NUMBER = /^(?:either|tonumber|tostring|math\.(?:floor|ceil))$/;

function isInput({ origin }: Value): boolean {
  return origin?.kind === 'keys' || origin?.kind === 'argv';
}

/** The parts of a script that run only for some values of its inputs. A caller may leave out what only they read. */
function modeSpans({ uses, chunk, bytes, inputs }: RuleContext): Span[] {
  const isCount = ({ proofs }: Value): boolean =>
    [inputs.KEYS, inputs.ARGV].some(({ filled }) => proofs.measure?.filled.includes(filled));
  const isGiven = ({ value }: Operand): boolean => isCount(value) || alternativesOf(value).some(isInput);
  const isFixed = ({ value }: Operand): boolean => constantOf(value) !== undefined;
  const tests = [
    ...uses.condition.filter((use) => !use.fallback && isGiven(use)).map(({ node }) => ({ node, isChoice: true })),
    ...uses.comparison
      .filter(({ left, right }) => (isGiven(left) && isFixed(right)) || (isFixed(left) && isGiven(right)))
      .map((use) => ({ node: use.node, isChoice: isEquality(use) })),
  ];
  const distinct = [...new Map(tests.map((test) => [test.node, test])).values()];
  return distinct.slice(0, MAX_SPANS + 1).map(({ node, isChoice }): Span => {
    const path = pathAt(chunk, node.range[0]);
    const statement = path.findLast(({ type }) => /Statement$/.test(type) && type !== 'CallStatement') ?? chunk;
    // A test that is kept in a variable may guard anything after it, and so may one that can end the script.
    const leaves =
      statement.type !== 'IfStatement' ||
      (isChoice && /\breturn\b(?! *(?:redis\.error|\{ *err))/.test(bytes.slice(...statement.range)));
    return [node.range[1], leaves && statement !== chunk ? bytes.length : statement.range[1]];
  });
}

/** Each place where a value must not be nil, or where nil makes the script do something else. */
function usesOfValues({ uses }: RuleContext): (Operand & { command?: CommandUse })[] {
  const itemsOf = ({ value, entries }: Contents): Value[] => [
    value,
    ...entries.flatMap(({ contents }) => itemsOf(contents)),
  ];
  const within = (node: Operand['node'], contents: Contents[]): Operand[] =>
    contents.flatMap(itemsOf).map((value) => ({ node, value }));
  return [
    ...uses.command.flatMap((command) =>
      command.isReachable ? command.words.map((word) => ({ ...word, command })) : [],
    ),
    ...uses.operation.filter(({ operation }) => !/^(?:tonumber|tostring|type|argument)$/.test(operation)),
    // `ARGV[3] == 'force'` is a test, which nil passes safely.
    ...uses.comparison.flatMap((use) => {
      const sides = [use.left, use.right];
      return isEquality(use) && sides.some(({ value }) => constantOf(value) !== undefined) ? [] : sides;
    }),
    ...uses.result.flatMap(({ values: { list }, contents }) =>
      list[0] ? [list[0], ...within(list[0].node, contents)] : [],
    ),
  ];
}

/** What a command's word says of the input that it is made from. */
function timeTaken(use: CommandUse): { inputs: Value[]; time: Time } | undefined {
  const at = use.roles?.time;
  const argument = at === undefined ? undefined : use.match?.values[at];
  const [, unixTime, wanted] = TIME_ARGUMENT.exec(argument?.name ?? '') ?? [];
  if (at === undefined || !wanted) return undefined;
  const why = `${argument?.token ?? use.roles?.label} takes ${unixTime ? `a Unix time in ${wanted}` : wanted}`;
  let time: Time = { unit: { name: wanted as Unit, why }, kind: { name: unixTime ? 'instant' : 'duration', why } };
  let sources = sourcesOf(use.words[at].value, (operator) => KEEPS_NUMBER.test(operator));
  const { operator, operands = [] } = sources.at(-1)?.derivation ?? {};
  const [left, right] = operator === '*' && numberConstant(operands[0]) ? operands.toReversed() : operands;
  const factor = right && (operator === '*' || operator === '/') ? numberConstant(right) : undefined;
  if (factor) {
    const { unit, kind } = scaled(time, operator === '*' ? 1 / factor : factor);
    time = { unit: unit && { ...unit, why: `the script takes it as ${unit.name}` }, kind };
    sources = sourcesOf(left, (inner) => KEEPS_NUMBER.test(inner));
  }
  return { inputs: sources.filter(isInput), time };
}

/** What a command calls one of its words, where that says what the word means. */
function roleOf(use: CommandUse, at: number): string[] {
  const name = use.match?.values[at]?.name ?? '';
  const field = name === 'value' && use.match?.values[at - 1]?.name === 'field' ? use.words[at - 1].text : undefined;
  if (at === use.roles?.time) return ['ttl', 'expire', 'expiry', 'expiration', 'timeout'];
  return field ? [toText(field)] : /^(?:score|member|value)$/.test(name) ? [name] : [];
}

/** The parameters among some values. */
type ParameterFinder = (values: Value[]) => Parameter[];

/** The inputs that the script uses whatever the other inputs are. */
function usedAlways(context: RuleContext): Value[] {
  const { chunk, uses, shared } = context;
  const modes = modeSpans(context);
  const functions = functionSpans(context);
  if (modes.length + functions.length > MAX_SPANS) return [];
  const isIn = (spans: Span[], { range }: Node): boolean => spans.some((span) => contains(span, range));
  // We do not know which functions a table of handlers leads to.
  const hasModes = modes.length > 0 || uses.index.some(({ key }) => isInput(key.value));
  // With modes, a value that is one of several may come from a mode's own input.
  const isSure = (operator = ''): boolean => !hasModes || !/^(?:either|loop)$/.test(operator);
  return shared(usesOfValues).flatMap(({ node, value, command }) => {
    const blocks = command ? blocksAround(command.block).filter((block) => block.node !== chunk) : [];
    const isGuarded =
      isIn(modes, node) ||
      ((hasModes || !command) && isIn(functions, node)) ||
      blocks.some((block) => block.kind === 'protected' || isIn(modes, block.node));
    return isGuarded
      ? []
      : sourcesOf(value, isSure).filter((source) => isInput(source) && isSure(source.derivation?.operator));
  });
}

/** Notes what locals and commands call each input. */
function addNames(context: RuleContext, parametersIn: ParameterFinder): void {
  const timeOf = timeReader(context);
  for (const { variable, value } of context.uses.naming) {
    const alternatives = alternativesOf(value);
    const [parameter, other] = parametersIn(alternatives);
    const isPlain = alternatives.every((source) => isInput(source) || constantOf(source) !== undefined);
    const isFirstName = variable.kind !== 'parameter' && namesGivenTo(context, value)[0] === variable;
    if (!parameter || other || !isPlain || !isFirstName) continue;
    if (!parameter.names.includes(variable.name)) parameter.names.push(variable.name);
    const { unit } = timeOf(value);
    parameter.time.unit ??= unit && { ...unit, why: `the script takes ${unit.name}, ${unit.why}` };
  }
  for (const use of context.uses.command)
    for (const [at, { value }] of use.words.entries())
      for (const parameter of parametersIn(alternativesOf(value)))
        parameter.roles = [...new Set([...parameter.roles, ...roleOf(use, at)])];
}

/** What the commands take counts for more than a name, where they agree. */
function addTimes({ uses }: RuleContext, parametersIn: ParameterFinder): void {
  const taken = new Map<Parameter, Time[]>();
  for (const { inputs, time } of uses.command.flatMap((use) => timeTaken(use) ?? []))
    for (const parameter of parametersIn(inputs)) cached(taken, parameter, () => []).push(time);
  for (const [parameter, [first, ...others]] of taken) {
    const agree = others.every(({ unit, kind }) => unit?.name === first.unit?.name && kind?.name === first.kind?.name);
    parameter.time = agree ? first : {};
  }
}

function parametersOf(
  context: RuleContext,
  table: Table,
  kind: 'keys' | 'argv',
  { names, variadic }: InputList,
): Parameters {
  const read = indicesRead(context, table);
  const parameters = names.map(
    (name, at): Parameter => ({
      names: name ? [name] : [],
      roles: [],
      isRequired: false,
      isRead: read.has(at + 1),
      time: {},
    }),
  );
  const parametersIn: ParameterFinder = (values) =>
    values.flatMap(({ origin }) => (origin?.kind === kind && origin.index ? (parameters[origin.index - 1] ?? []) : []));
  // Statements that we cannot see may test any input.
  const used = new Set(context.has('all-statements') ? parametersIn(context.shared(usedAlways)) : []);
  const isTested = optionalTest(context, table);
  for (const [at, parameter] of parameters.entries()) parameter.isRequired = used.has(parameter) && !isTested(at + 1);
  addNames(context, parametersIn);
  addTimes(context, parametersIn);
  return { parameters, variadic };
}

function functionSpans({ chunk }: RuleContext): Span[] {
  return descendants(chunk).flatMap(({ type, range }) => (type === 'FunctionDeclaration' ? [range] : []));
}

function readContract(script: Script): Contract | null {
  const context = contextFor(script);
  if (!context || context.isLibrary) return null;
  const { keys, args } = inferSignature(script);
  return {
    keys: parametersOf(context, context.inputs.KEYS, 'keys', keys),
    args: parametersOf(context, context.inputs.ARGV, 'argv', args),
    replies: replyShapes(context),
  };
}

const kept = new Map<string, Contract | null>();

/** There is none for a library, or a script that does not parse. It is worked out again only when the script changes. */
export function contractOf(script: Script): Contract | undefined {
  if (kept.size > MAX_KEPT) kept.clear();
  const { bytes, host, problems } = script;
  return (
    cached(kept, `${host?.comment} ${script.parameters} ${problems.length} ${bytes}`, () => readContract(script)) ??
    undefined
  );
}
