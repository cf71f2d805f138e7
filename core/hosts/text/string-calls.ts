// The functions and methods of host languages that make one string from others.

import { escapeRegExp } from '../../quoting';
import { type Call, callOf, type Item, referenceOf } from '../syntax/expressions';
import type { SyntaxNode } from '../syntax/tree';
import { type FormatStyle, format } from './formats';
import { bytesAt, changedAt, holeAt, isKnown, type Place, placeOf, replaceIn, spell, type Text } from './text';
import { dedentAndTrim, indoc, WHITE_SPACE_METHODS } from './white-space';

/** How the values of a call's operands are found. */
export interface Operands {
  text(node: SyntaxNode): Text;
  /** The items of a list, or of a variable that holds one. */
  items(node: SyntaxNode): Item[] | undefined;
  variable(name: string, place: SyntaxNode): Text;
}

/** A call with its owner, where that is a string, as the first argument. */
interface StringCall {
  node: SyntaxNode;
  call: Call;
  /** In lower case and without `_`. */
  name: string;
  args: Item[];
  operands: Operands;
}

/** An owner that is a library, and not a string. */
const LIBRARY =
  /^(?:[Ss]tring|strings|fmt|std|absl|textwrap|inspect|util|table|Kernel|Enum|IO|Integer|Long|strconv|Convert|const_format|indoc|MessageFormat|StringUtils|StrUtil|Buffer|heredoc|UTF8|ASCII|SafeEncoder)$/;

function unchanged({ args, operands }: StringCall): Text | undefined {
  return args[0] && operands.text(args[0].value);
}

function formatted({ node, call, name, args: given, operands }: StringCall): Text | undefined {
  // A locale, a culture or a buffer may come first.
  const skipped = name === 'snprintf' ? 2 : /^(?:Locale|CultureInfo)\b/.test(given[0]?.value.text ?? '') ? 1 : 0;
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

function joined({ node, name, args, operands }: StringCall): Text | undefined {
  const lists = args.map(({ value }) => operands.items(value));
  const at = lists.findIndex(Boolean);
  const isJoin = name !== 'concat' && name !== 'concatcp' && name !== 'strcat' && name !== 'plus';
  if (at < 0 && isJoin && args.length < 3) return undefined;
  // Java and C# also take the items as arguments, after the separator.
  const items = lists[at] ?? args.slice(isJoin ? 1 : 0);
  const separator = at >= 0 ? args[at === 0 ? 1 : 0] : isJoin ? args[0] : undefined;
  const fallback = name === 'jointostring' ? ', ' : (name === 'join' && node.file.language.joinsWith) || '';
  const between = separator && operands.text(separator.value);
  return items.flatMap(({ value }, index) => {
    const text = operands.text(value);
    if (index === items.length - 1) return text;
    if (between && !isKnown(between)) return [...text, ...between];
    return [...text, bytesAt({ ...placeOf(value), start: value.end }, between ? spell(between) : fallback)];
  });
}

function replaced({ node, call, name, args, operands }: StringCall): Text | undefined {
  const [subject, search, replacement, count] = name === 'strreplace' ? [args[2], args[0], args[1], args[3]] : args;
  if (!subject) return undefined;
  const text = operands.text(subject.value);
  const sought = search && operands.text(search.value);
  const { replacesFirst, grammar } = node.file.language;
  const wanted = sought && isKnown(sought) ? spell(sought) : '';
  // These take a pattern, which means itself only if it is a plain word.
  const isPattern = grammar === 'lua' || (call.name === 'replaceAll' && !replacesFirst) || name === 'replacefirst';
  if (!wanted || !replacement || (isPattern && /\W/.test(wanted)) || (count && count.value.text !== '-1')) {
    return changedAt(placeOf(node), text);
  }
  const value = operands.text(replacement.value);
  let left = name === 'replacefirst' || replacesFirst?.includes(call.name) ? 1 : Infinity;
  return replaceIn(text, new RegExp(escapeRegExp(wanted), 'g'), (_, place) =>
    left-- > 0 ? asReplacement(value, place) : undefined,
  );
}

/** Go's `strings.NewReplacer(old, new, ...).Replace(text)`, which makes all its changes in one pass. */
function replacedByPairs({ node, call, operands }: StringCall, pairs: Item[]): Text | undefined {
  if (!call.args[0]) return undefined;
  const text = operands.text(call.args[0].value);
  const values = pairs.map(({ value }) => operands.text(value));
  const sought = values.filter((_, at) => at % 2 === 0);
  if (values.length % 2 !== 0 || !sought.every(isKnown)) return changedAt(placeOf(node), text);
  const words = sought.map(spell);
  const pattern = new RegExp(words.map(escapeRegExp).join('|'), 'g');
  return replaceIn(text, pattern, ([word], place) => asReplacement(values[2 * words.indexOf(word) + 1], place));
}

/** A value, and a plain word, count as written at the place that they fill. */
function asReplacement(value: Text, place: Place): Text | string {
  if (value.length === 1 && value[0].kind === 'hole') return [holeAt(place, value[0].name)];
  return /^[\w:.-]*$/.test(spell(value)) && isKnown(value) ? spell(value) : value;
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
    /^(?:freeze|dup|b|tos|intern|encode|getbytes|tobytearray|tostring|string|str|cstr|asstr|asbytes|toowned|into|clone|valueof|itoa|from|template|stringview|lua|raw|iodatatobinary)$/,
    unchanged,
  ],
  [/^(?:%|format|formatted|formatmap|v?sprintf|strformat|formatcp|formatdoc|(?:safe)?substitute)$/, formatted],
  [/^(?:join|implode|jointostring|mkstring|concat|concatcp|strcat|plus)$/, joined],
  [/^(?:replace|replaceall|replacefirst|g?sub|strreplace)$/, replaced],
  [/^(?:stringbuilder|stringbuffer|withcapacity)$/, builder],
  [
    /^(?:strtr|pregreplace\w*|cleandoc|stripindents?|slice|substring|insert|doc|replacelineendings|lower|upper|to(?:lower|upper)(?:case)?)$/,
    changed,
  ],
  ...WHITE_SPACE_METHODS.map(([names, change]): (typeof CALLS)[number] => [
    names,
    // With an argument, as in `strip(";")`, it takes off more than white space.
    (call) => (call.args.length === 1 ? change(call.operands.text(call.args[0].value)) : changed(call)),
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
