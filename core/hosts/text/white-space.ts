// What the methods of host languages do to the white space of a string.
import { escapeRegExp } from '../../quoting';
import { replaceIn, spell, type Text } from './text';

function remove(text: Text, ...patterns: RegExp[]): Text {
  return patterns.reduce((rest, pattern) => replaceIn(rest, pattern, () => ''), text);
}

const START = /^[ \t-\r]+/g;
const END = /(?<![ \t-\r])[ \t-\r]+$/g;
const BLANK_FIRST_LINE = /^[ \t]*\n/g;
const BLANK_LAST_LINE = /\n[ \t]*$/g;

function indentations(value: string): string[] {
  return value.match(/(?<![^\n])[ \t]*(?=[^ \t\n])/g) ?? [];
}

/** Takes from each line as many blanks as the least indented line of `measured` has. */
function removeLeastIndentation(text: Text, measured: string = spell(text)): Text {
  const width = indentations(measured).reduce((least, { length }) => Math.min(least, length), Infinity);
  return width === 0 || width === Infinity ? text : remove(text, new RegExp(`(?<![^\\n])[ \\t]{1,${width}}`, 'g'));
}

/** As Python's `textwrap.dedent`: blank lines are emptied, and the others lose the indentation that they share. */
function dedent(text: Text): Text {
  let shared: string | undefined;
  for (const indentation of indentations(spell(text))) {
    let length = 0;
    shared ??= indentation;
    while (length < shared.length && shared[length] === indentation[length]) length++;
    shared = shared.slice(0, length);
  }
  return remove(text, new RegExp(`(?<![^\\n])(?:[ \\t]+(?![^\\n])|[ \\t]{${shared?.length ?? 0}})`, 'g'));
}

/** Rust's `indoc`: the first line does not count, and is dropped if it is empty. */
export function indoc(text: Text): Text {
  return remove(removeLeastIndentation(text, spell(text).replace(/^.*/, '')), /^\n/g);
}

function margin(mark = '|'): RegExp {
  return new RegExp(`(?<![^\\n])[ \\t]*${escapeRegExp(mark)}`, 'g');
}

/** By the method's name, in lower case and without `_`. Only those for a margin take an argument, its mark. */
export const WHITE_SPACE_METHODS: [RegExp, (text: Text, mark?: string) => Text][] = [
  [/^(?:trim|strip|trimspace)$/, (text) => remove(text, START, END)],
  [/^(?:ltrim|lstrip|trimstart|trimleft|(?:strip|trim)leading)$/, (text) => remove(text, START)],
  [/^(?:rtrim|rstrip|trimend|trimright|(?:strip|trim)trailing)$/, (text) => remove(text, END)],
  [/^chomp$/, (text) => remove(text, /\r?\n$/g)],
  [/^dedent$/, dedent],
  [/^indoc$/, indoc],
  [/^stripheredoc$/, (text) => removeLeastIndentation(text)],
  [/^trimindent$/, (text) => remove(removeLeastIndentation(text), BLANK_FIRST_LINE, BLANK_LAST_LINE)],
  [/^trimmargin$/, (text, mark) => remove(text, BLANK_FIRST_LINE, BLANK_LAST_LINE, margin(mark))],
  [/^stripmargin$/, (text, mark) => remove(text, margin(mark))],
  [/^squish$/, (text) => replaceIn(remove(text, START, END), /[ \t-\r]+/g, () => ' ')],
];

/** The template tags `dedent` and `stripIndent` of JavaScript. */
export function dedentAndTrim(text: Text): Text {
  return remove(removeLeastIndentation(text), START, END);
}
