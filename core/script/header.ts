import { toBytes, toText } from '../bytes';
import { segmentAt } from './locations';
import type { Script } from './script';
import { type Token, tokenize } from './tokens';

/** A line of a comment such as `KEYS[1] 'name'`, `KEYS[1] -> name` or `ARGV[2...]: ids`. */
export interface DocumentedInput {
  table: 'KEYS' | 'ARGV';
  index: number;
  /** What the comment calls it. */
  name?: string;
  /** It stands for this input and all later ones. */
  variadic: boolean;
}

const MENTION = /\b(KEYS|ARGV)\[(\d{1,4})( ?(?:\.\.|\+|-|\xe2\x80\xa6)[^\]\r\n]{0,12})?\](\.\.+|\+)?/g;
/** What stands before an entry of a list. */
const ENTRY_START = /(?<=(?:[\r\n,;:*]|--|\[=*\[|@param|\s\s)[\s*-]{0,80})/y;
const MAX_NAME_LENGTH = 60;

/** The inputs that the comments before the code of the script's own file describe, or else its host does. */
export function readHeader(script: Script): DocumentedInput[] {
  const isOwn = ({ start }: Token): boolean => segmentAt(script, start)?.source.file === script.file;
  const tokens = tokenize(script.bytes, (token) => token.kind !== 'comment' && isOwn(token));
  const own = tokens.filter((token) => token.kind === 'comment' && isOwn(token)).flatMap(documentedInputs);
  const { parameters } = script;
  const comment = script.host?.comment;
  if (parameters?.length)
    return parameters.map((name, at) => ({ table: 'ARGV', index: at + 1, name, variadic: false }));
  if (own.length > 0 || !comment) return own;
  // A host's comment may be about anything, so only a list counts: one that names the first input.
  const inputs = documentedInputs({ text: toBytes(`\n${comment}`) });
  // Sentences name some inputs, and may describe the rest in words.
  const isProse = /\] (?:is|are) /.test(comment);
  return inputs
    .filter(({ table }) => inputs.some((first) => first.table === table && first.index === 1 && first.name))
    .map((input) => (isProse ? { ...input, variadic: true } : input));
}

export function documentedInputs(comment: Pick<Token, 'text'>): DocumentedInput[] {
  if (!/KEYS\[|ARGV\[/.test(comment.text)) return [];
  const body = /^--\[=*\[/.test(comment.text) ? comment.text.replace(/(?:--)?\]=*\]$/, '') : comment.text;
  const mentions = [...body.matchAll(MENTION)];
  return mentions.map(({ 0: text, 1: table, 2: index, 3: range, 4: more, index: start }, position) => {
    const after = body.slice(start + text.length, mentions[position + 1]?.index);
    const rest = after.slice(0, after.search(/[\r\n]|$/));
    // In a sentence, such as "adds ARGV[1] to KEYS[1]", the words that follow are not a name.
    ENTRY_START.lastIndex = start;
    const isEntry = /^\s*(?:[:=]|-+>?\s|['"`])/.test(rest) || ENTRY_START.test(body);
    return {
      table: table as DocumentedInput['table'],
      index: Number(index),
      name: isEntry ? nameIn(toText(rest)) : undefined,
      variadic: Boolean(range ?? more),
    };
  });
}

/** The arrow and the dashes are escaped, as one such character makes V8 hold a whole bundle at two bytes a letter. */
function nameIn(description: string): string | undefined {
  const text = description
    .slice(0, 4 * MAX_NAME_LENGTH)
    .replace(/^[\s:=>\u2192\u2013\u2014-]*(?:is\s+)?(?:the\s+)?/i, '');
  const name =
    /^(['"`])([^'"`]+)\1/.exec(text)?.[2] ??
    text.slice(0, text.search(/\s[-\u2013\u2014(]|[,;]|[.:](?:\s|$)|\s\s|\t|$/));
  // The first test saves compiling the second, which takes a millisecond.
  return /[a-z\d]/i.test(name) || (name !== '' && /\p{L}/u.test(name))
    ? name.trim().slice(0, MAX_NAME_LENGTH)
    : undefined;
}
