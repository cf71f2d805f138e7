// The functions and methods of host languages that replace parts of a string.
import type { Item } from '../syntax/expressions';
import type { SyntaxNode } from '../syntax/tree';
import { compiledString, delimitedPattern, literally, plainLuaPattern, plainPattern } from './patterns';
import type { StringCall } from './string-calls';
import { changedAt, holeAt, isKnown, type Place, placeOf, replaceIn, spell, type Text } from './text';

/** The text, what is sought in it, its replacement, and a count or flags. */
function replaceArguments({ call, name, args }: StringCall): (Item | undefined)[] {
  const [first, second, third, fourth] = args;
  if (name === 'strreplace' || name === 'pregreplace' || call.owner?.text === 're')
    return [third, first, second, fourth];
  if (call.owner && compiledString(call.owner)) {
    return name === 'sub' ? [third, first, second, fourth] : [second, first, third, fourth];
  }
  return args;
}

/** What a call seeks, if we can follow it, and whether its replacement may name the parts of a match. */
function soughtBy(
  { node, call, name, operands }: StringCall,
  search: SyntaxNode,
): { pattern?: RegExp; isRegex: boolean; isGlobal?: boolean } {
  const { replacesFirst, grammar } = node.file.language;
  const compiled = compiledString(search);
  const text = operands.text(compiled ?? search);
  const wanted = isKnown(text) ? spell(text) : '';
  const isLiteral = search.type === 'regex' || /^~[rR]/.test(search.text.slice(0, 2));
  if (isLiteral || name === 'pregreplace') {
    const { source = '', flags = '' } = delimitedPattern(isLiteral ? search.text : wanted) ?? {};
    return {
      pattern: /^[gmsu]*$/.test(flags) ? plainPattern(source, grammar === 'ruby' || flags.includes('m')) : undefined,
      isRegex: true,
      isGlobal: flags.includes('g'),
    };
  }
  if (grammar === 'lua') return { pattern: name === 'gsub' ? plainLuaPattern(wanted) : undefined, isRegex: true };
  const isRegex =
    compiled !== undefined ||
    /^(?:re|Regex)$/.test(call.owner?.text ?? '') ||
    (/^replace(?:All|First)$/.test(call.name) && !replacesFirst && grammar !== 'kotlin');
  if (isRegex) return { pattern: plainPattern(wanted), isRegex };
  return { pattern: wanted ? literally(wanted) : undefined, isRegex };
}

/** PHP's `str_replace` with lists makes one change after another. */
function replacedByLists({ node, operands }: StringCall, text: Text, searches: Item[], replacement: Item): Text {
  const replacements = operands.items(replacement.value);
  return searches.reduce((rest, { value: search }, index) => {
    const sought = operands.text(search);
    const given = replacements ? replacements[index] : replacement;
    if (!isKnown(sought) || !given) return changedAt(placeOf(node), rest);
    return replaceIn(rest, literally(spell(sought)), (_, place) => asReplacement(operands.text(given.value), place));
  }, text);
}

export function replaced(stringCall: StringCall): Text | undefined {
  const { node, call, name, operands } = stringCall;
  const [subject, search, replacement, count] = replaceArguments(stringCall);
  if (!subject) return undefined;
  const text = operands.text(subject.value);
  const searches = name === 'strreplace' && search ? operands.items(search.value) : undefined;
  if (searches && replacement) return replacedByLists(stringCall, text, searches, replacement);
  const { pattern, isRegex, isGlobal } = search ? soughtBy(stringCall, search.value) : { isRegex: false };
  const value = replacement && operands.text(replacement.value);
  const limit =
    !count || count.value.text === '-1' ? Infinity : /^[1-9]$/.test(count.value.text) ? Number(count.value.text) : 0;
  const isFollowed = value && (!isRegex || (!/[$\\%]/.test(spell(value)) && replacement.value.role !== 'function'));
  if (!pattern || !isFollowed || limit === 0) return changedAt(placeOf(node), text);
  const isFirstOnly = name === 'replacefirst' || (node.file.language.replacesFirst?.includes(call.name) && !isGlobal);
  let left = isFirstOnly ? 1 : limit;
  return replaceIn(text, pattern, (_, place) => (left-- > 0 ? asReplacement(value, place) : undefined));
}

/** Go's `strings.NewReplacer(old, new, ...).Replace(text)`, which makes all its changes in one pass. */
export function replacedByPairs({ node, call, operands }: StringCall, pairs: Item[]): Text | undefined {
  if (!call.args[0]) return undefined;
  const text = operands.text(call.args[0].value);
  const values = pairs.map(({ value }) => operands.text(value));
  const sought = values.filter((_, at) => at % 2 === 0);
  if (values.length % 2 !== 0 || !sought.every(isKnown)) return changedAt(placeOf(node), text);
  const words = sought.map(spell);
  const pattern = literally(...words);
  return replaceIn(text, pattern, ([word], place) => asReplacement(values[2 * words.indexOf(word) + 1], place));
}

/** A value, and a plain word, count as written at the place that they fill. */
function asReplacement(value: Text, place: Place): Text | string {
  if (value.length === 1 && value[0].kind === 'hole') return [holeAt(place, value[0].name)];
  return /^[\w:.-]*$/.test(spell(value)) && isKnown(value) ? spell(value) : value;
}
