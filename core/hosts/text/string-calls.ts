// The functions and methods of host languages that make one string from others.
import { type Call, callOf, type Item, referenceOf } from '../syntax/expressions';
import type { SyntaxNode } from '../syntax/tree';
import { type FormatStyle, format } from './formats';
import { replaced, replacedByPairs } from './replacing';
import { bytesAt, changedAt, isKnown, placeOf, spell, type Text } from './text';
import { dedentAndTrim, indoc, WHITE_SPACE_METHODS } from './white-space';

/** How the values of a call's operands are found. */
export interface Operands {
  text(node: SyntaxNode): Text;
  /** The items of a list, or of a variable that holds one. */
  items(node: SyntaxNode): Item[] | undefined;
  variable(name: string, place: SyntaxNode): Text;
}

/** A call with its owner, where that is a string, as the first argument. */
export interface StringCall {
  node: SyntaxNode;
  call: Call;
  /** In lower case and without `_`. */
  name: string;
  args: Item[];
  operands: Operands;
}

/** An owner that is a library, and not a string. */
const LIBRARY =
  /^(?:[Ss]tring|strings|fmt|std|absl|textwrap|inspect|util|table|Kernel|Enum|IO|Integer|Long|strconv|Convert|const_format|indoc|MessageFormat|StringUtils|StrUtil|Buffer|heredoc|UTF8|ASCII|SafeEncoder|Regex|re)$/;

function unchanged({ args, operands }: StringCall): Text | undefined {
  return args[0] && operands.text(args[0].value);
}

function formatted({ node, call, name, args: given, operands }: StringCall): Text | undefined {
  // A locale or a culture may come first.
  const skipped = /^(?:Locale|CultureInfo)\b/.test(given[0]?.value.text ?? '') ? 1 : 0;
  const [template, ...rest] = given.slice(skipped);
  if (!template) return undefined;
  const { format: usual, grammar } = node.file.language;
  const style: FormatStyle = /printf$|^%$|^formatted$|^strformat$/.test(name)
    ? 'percent'
    : /substitute$/.test(name)
      ? 'template'
      : call.owner?.text === 'StrUtil'
        ? 'braces'
        : usual;
  const args = (rest.length === 1 && rest[0].key === undefined && operands.items(rest[0].value)) || rest;
  const text = operands.text(template.value);
  if (call.owner?.text === 'MessageFormat') return changedAt(placeOf(node), format(text, 'braces'));
  const positional = args.filter(({ key }) => key === undefined);
  const isSpread = positional.some(({ value }) => /^\*|^\.\.\.|\.\.\.$/.test(value.text));
  return format(name === 'formatdoc' ? indoc(text) : text, style, (wanted) => {
    const item =
      typeof wanted === 'string' ? args.find(({ key }) => key === wanted) : isSpread ? undefined : positional[wanted];
    if (item) return { text: operands.text(item.value), code: item.key ?? item.value.text };
    // Rust takes a name that is not among the arguments from the code around.
    return grammar === 'rust' && typeof wanted === 'string'
      ? { text: operands.variable(wanted, node), code: wanted }
      : undefined;
  });
}

/** The separator within Guava's `Joiner.on(a)`, or a stream's `Collectors.joining(a)`. */
function separatorIn({ value }: Item): Item | undefined {
  const call = callOf(value);
  return call && /^(?:on|joining)$/.test(call.name) && call.args.length <= 1 ? call.args[0] : { value };
}

function joined({ node, name, args, operands }: StringCall): Text | undefined {
  const lists = args.map(({ value }) => operands.items(value));
  const at = lists.findIndex(Boolean);
  const isJoin = !/^(?:concat|concatcp|strcat|plus|sprint)$/.test(name);
  if (at < 0 && isJoin && args.length < 3) return undefined;
  if (name === 'collect' && !/\bjoining\(/.test(args[1]?.value.text)) return undefined;
  // Java and C# also take the items as arguments, after the separator.
  const items = lists[at] ?? args.slice(isJoin ? 1 : 0);
  const given = at >= 0 ? args[at === 0 ? 1 : 0] : isJoin ? args[0] : undefined;
  const separator = given && separatorIn(given);
  const fallback = name === 'jointostring' ? ', ' : (name === 'join' && node.file.language.joinsWith) || '';
  const between = separator && operands.text(separator.value);
  const whole = items.flatMap(({ value }, index) => {
    const text = operands.text(value);
    if (index === items.length - 1) return text;
    if (between && !isKnown(between)) return [...text, ...between];
    return [...text, bytesAt({ ...placeOf(value), start: value.end }, between ? spell(between) : fallback)];
  });
  // A prefix, a range, or a function that is applied to each item.
  const hasOptions =
    (at >= 0 && (args.length > 2 || (given?.key ?? 'separator') !== 'separator')) ||
    node.parent?.operands.some(({ type }) => type === 'annotated_lambda') ||
    node.operands.some(({ type }) => type === 'annotated_lambda') ||
    // Go puts a space between two values that are not strings.
    (name === 'sprint' &&
      args.some(({ value }, index) => index > 0 && value.role !== 'string' && args[index - 1].value.role !== 'string'));
  return hasOptions ? changedAt(placeOf(node), whole) : whole;
}

function changed({ node, args, operands }: StringCall): Text | undefined {
  return args[0] && changedAt(placeOf(node), operands.text(args[0].value));
}

/** A builder starts with a text, with a size, or with nothing. */
function builder({ node, args, operands }: StringCall): Text {
  const text = args[0] && args[0].key === undefined ? operands.text(args[0].value) : [];
  return /^\d*$/.test(spell(text)) ? [bytesAt(placeOf(node), '')] : text;
}

const CALLS: [RegExp, (call: StringCall) => Text | undefined][] = [
  [
    /^(?:freeze|dup|b|tos|intern|encode|getbytes|tobytearray|tostring|q?string|str|cstr|asstr|asbytes|toowned|into|clone|valueof|itoa|from|template|stringview|lua|raw|iodatatobinary)$/,
    unchanged,
  ],
  [/^(?:%|format|formatted|formatmap|v?sprintf|strformat|formatcp|formatdoc|(?:safe)?substitute)$/, formatted],
  [/^(?:join|implode|jointostring|mkstring|concat|concatcp|strcat|plus|sprint|collect)$/, joined],
  [/^(?:replace(?:all(?:string)?|first|n)?|g?sub|(?:str|preg)replace)$/, replaced],
  [/^(?:stringbuilder|stringbuffer|withcapacity)$/, builder],
  [
    /^(?:strtr|pregreplace\w+|deletecharat|cleandoc|stripindents?|slice|substring|insert|doc|replacelineendings|lower|upper|to(?:lower|upper)(?:case)?)$/,
    changed,
  ],
  ...WHITE_SPACE_METHODS.map(([names, change]): (typeof CALLS)[number] => [
    names,
    // With an argument, as in `strip(";")`, it takes off more than white space.
    (call) => {
      const [text, mark] = call.args.map(({ value }) => call.operands.text(value));
      if (call.args.length === 1) return change(text);
      return mark && isKnown(mark) && call.name.endsWith('margin') ? change(text, spell(mark)) : changed(call);
    },
  ]),
];

/** In lower case and without `_`. */
function foldedName({ name }: Call): string {
  return name.toLowerCase().replaceAll('_', '');
}

export function isStringCall(call: Call): boolean {
  const name = foldedName(call);
  return CALLS.some(([names]) => names.test(name));
}

/** The text that a call gives. There is none where we do not know the function. */
export function evaluateStringCall(node: SyntaxNode, call: Call, operands: Operands): Text | undefined {
  const name = foldedName(call);
  const { owner } = call;
  const isLibrary = !owner || LIBRARY.test(referenceOf(owner)?.name ?? owner.text.slice(0, 20));
  const args = isLibrary ? call.args : [{ value: owner }, ...call.args];
  if (args[0]?.value.type === 'template_string' && /^(?:dedent|stripindent)$/.test(name)) {
    return dedentAndTrim(operands.text(args[0].value));
  }
  const maker = name === 'replace' && owner ? callOf(owner) : undefined;
  if (maker?.name === 'NewReplacer') return replacedByPairs({ node, call, name, args, operands }, maker.args);
  const isEmptyString = name === 'new' && owner?.text === 'String';
  const evaluate = isEmptyString ? builder : CALLS.find(([names]) => names.test(name))?.[1];
  return evaluate?.({ node, call, name, args, operands });
}
