import { type Bytes, isText, toText } from '../../core/bytes';
import { shorten } from '../../core/display';

/** Longer values are shown as text, so that a result stays quick to draw. */
const MAX_JSON_BYTES = 256 * 1024;
/** Deeper lines are indented no further. */
const MAX_INDENT = 20;

/** The text of a value that is a JSON object or array, and has no character that would not be seen. */
function jsonText(bytes: Bytes): string | undefined {
  if (bytes.length > MAX_JSON_BYTES || !/^[[{]/.test(bytes) || !isText(bytes)) return undefined;
  const text = toText(bytes);
  try {
    JSON.parse(text);
  } catch {
    return undefined;
  }
  return /(?!\s)\p{C}/u.test(text) ? undefined : text;
}

/** With no backslash before each quote. */
export function oneLineJson(bytes: Bytes, limit: number): string | undefined {
  return jsonText(bytes) && shorten(bytes, limit, toText).replace(/\s*\n\s*/g, ' ');
}

/** One member a line. It is not parsed and written again, as that would round long integers and reorder keys. */
export function jsonLines(bytes: Bytes): string[] | undefined {
  const tokens = jsonText(bytes)?.match(/"(?:[^"\\]+|\\.)*"|[[{]\s*[\]}]|[^\s"[\]{},:]+|\S/g);
  if (!tokens) return undefined;
  const lines = [''];
  let depth = 0;
  const startLine = (): number => lines.push('  '.repeat(Math.min(depth, MAX_INDENT)));
  for (const token of tokens) {
    const opens = token === '{' || token === '[';
    const closes = token === '}' || token === ']';
    depth += Number(opens) - Number(closes);
    if (closes) startLine();
    lines[lines.length - 1] += token === ':' ? ': ' : token;
    if (opens || token === ',') startLine();
  }
  return lines;
}
