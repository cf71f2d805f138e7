// Fills in the places of a format string.
import type { Bytes } from '../../bytes';
import { bytesAt, holeAt, replaceIn, spell, type Text } from './text';

/** `key` is a position from 0, or a name. Gives nothing where there is no such value. */
type FormatValues = (key: number | string) => { text: Text; code: string } | undefined;

const PERCENT =
  /%[%n]|%\{(?<hash>\w+)\}|%(?:[(<](?<key>\w+)[)>]|\[(?<nth>\d+)\]|(?<position>\d+)\$)?(?<flags>[-+#0]{0,4}\d{0,4}(?:\.\d+)?)(?:ll?|z)?(?<verb>[a-zA-Z])/g;
const BRACES = /\{\{|\}\}|\{(?<key>[\w.[\]]*)(?<flags>[:!,][^{}\r\n]*)?\}/g;
/** What template libraries take. `{{name}}` is also a table in Lua, so this is only for code that does not parse. */
const TEMPLATE =
  /\$\{(?<key>\w+)\}|[$@](?<hash>\w+)|\{\{ ?\.?(?<field>\w+) ?\}\}|(?:<%|\{)= ?(?<code>[^%=\r\n]{0,300}?) ?(?:%>|=\})/g;

const PATTERNS = { percent: PERCENT, braces: BRACES, template: TEMPLATE };
const ESCAPED: Record<string, Bytes> = { '%%': '%', '%n': '\n', '{{': '{', '}}': '}' };

export type FormatStyle = keyof typeof PATTERNS;

/** A place becomes a hole where its value is not known, or is padded, rounded or otherwise changed. */
export function format(template: Text, style: FormatStyle, values: FormatValues = () => undefined): Text {
  let next = 0;
  return replaceIn(template, PATTERNS[style], (match, place) => {
    if (match[0] in ESCAPED) return ESCAPED[match[0]];
    const { hash, key, field, code, nth, position, flags, verb = 's' } = match.groups ?? {};
    const name = hash || key || field || code;
    // Go goes on from the last index that was given.
    if (nth) next = Number(nth) - 1;
    const chosen = position ? Number(position) - 1 : !name ? next++ : /^\d+$/.test(name) ? Number(name) : name;
    const value = values(chosen);
    const hole = holeAt(place, value?.code ?? (typeof chosen === 'string' ? chosen : `value${chosen + 1}`));
    if (!value || flags || !/[sdviuq]/.test(verb)) return [hole];
    const spelt = spell(value.text);
    if (verb === 'q') {
      const quote = bytesAt(place, '"');
      return [quote, /^[ !#-[\]-~]*$/.test(spelt) ? bytesAt(place, spelt) : hole, quote];
    }
    // A word or a number is shown where it is used. Longer code keeps its own place.
    if (value.text.length === 1 && value.text[0].kind === 'hole') return [hole];
    if (/[diu]/.test(verb) && !/^-?\d+$/.test(spelt)) return [hole];
    return /^[\w:.{}[\]-]*$/.test(spelt) && value.text.every(({ kind }) => kind !== 'hole') ? spelt : value.text;
  });
}
