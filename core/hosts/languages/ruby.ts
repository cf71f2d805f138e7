import {
  commonIndentation,
  decodeEscapes,
  type Escapes,
  normalizeLineEnds,
  type Piece,
  removeAtLineStarts,
} from '../pieces';
import {
  BACKSLASH,
  type HostLanguage,
  type HostToken,
  type Literal,
  type Scan,
  scanBody,
  scanFile,
  take,
} from '../scanner';

const ESCAPES: Escapes = {
  letters: 'abefnrstv',
  numeric: String.raw`[0-7]{1,3}|x\p{AHex}{1,2}|u\p{AHex}{4}|u\{[\p{AHex} ]{1,99}\}`,
  unknown: '(?:c|[CM]-).',
  rawBytes: true,
};
const INTERPOLATION = { code: '#\\{', hole: String.raw`#(?:@@?|\$)[A-Za-z_]\w*` };
const COMMENT = /#.*|(?<![^\n])(?:=begin\b[\s\S]*?(?:\n=end\b.*|$)|__END__\r?\n[\s\S]*)/y;
const HEREDOC = /<<(?:([~-])|(?=["']?[A-Z]))(["']?)(\w{1,99})\2/y;
const CLOSERS: Record<string, string> = { '(': ')', '[': ']', '{': '}', '<': '>' };

/** Eight columns of indentation. */
const TAB_STOP = / {0,7}\t| {8}/g;

/** `<<~` measures in columns, and leaves a tab that reaches past the common indentation. */
function dedent(text: string, pieces: Piece[]): Piece[] {
  const width = commonIndentation(text, pieces, (blanks) => blanks.replace(TAB_STOP, ' '.repeat(8)).length);
  return removeAtLineStarts(text, pieces, `(?:${TAB_STOP.source}){${width >> 3}} {0,${width & 7}}|[ \\t]+`);
}

/** The body starts on the next line, or after the heredoc before it, while the code goes on after the label. */
function heredoc(scan: Scan, [, indent, quote, label]: string[]): Literal {
  const { text, at, resumeAt = 0 } = scan;
  scan.at = resumeAt > at ? resumeAt : text.indexOf('\n', at) + 1 || text.length;
  const close = String.raw`(?<=\n)${indent ? '[ \\t]*' : ''}${label}(?:\r?\n|$)`;
  const body = scanBody(scan, quote === "'" ? { close } : { close, skip: BACKSLASH, ...INTERPOLATION });
  scan.resumeAt = scan.at;
  scan.at = at;
  return {
    body,
    label,
    decode(pieces) {
      const flush = indent === '~' ? dedent(text, pieces) : pieces;
      return normalizeLineEnds(text, quote === "'" ? flush : decodeEscapes(text, flush, ESCAPES));
    },
  };
}

function quoted(scan: Scan, open: string, interpolates: boolean): Literal {
  const { text } = scan;
  const close = CLOSERS[open] ?? open;
  const body = scanBody(scan, {
    close: `\\${close}`,
    open: close === open ? undefined : `\\${open}`,
    skip: BACKSLASH,
    ...(interpolates && INTERPOLATION),
  });
  const escapes = interpolates ? ESCAPES : { letters: '', numeric: '(?!)', only: `\\${open}${close}` };
  return { body, decode: (pieces) => normalizeLineEnds(text, decodeEscapes(text, pieces, escapes)) };
}

/** Whether `/`, `%` or `?` starts a literal here, and is not an operator. */
function expectsValue({ text, at }: Scan, previous: HostToken | undefined): boolean {
  if (!previous || text[at - 1] === '\n') return true;
  if (previous.kind === 'symbol') return !/[)\]}.]/.test(previous.text);
  return previous.kind === 'word' && previous.text !== 'def' && previous.end < at && !/[\s=]/.test(text[at + 1]);
}

function literal(scan: Scan, previous: HostToken | undefined): Literal | true | undefined {
  const opening = take(scan, HEREDOC);
  if (opening) return heredoc(scan, opening);
  const quote = take(scan, /["']/y)?.[0];
  if (quote) return quoted(scan, quote, quote === '"');
  if (take(scan, /\$["'`/]|`[^`\n]*`/y)) return true;
  if (!/[/%?]/.test(scan.text[scan.at]) || !expectsValue(scan, previous)) return undefined;
  if (take(scan, /\/(?:\\.|[^\\/\n]){0,999}\/|\?["'`#]/y)) return true;
  const percent = take(scan, /%([qQwWiIrsx]?)([[({<|!/^~'"])/y);
  if (!percent) return undefined;
  const string = quoted(scan, percent[2], !/[qwis]/.test(percent[1]));
  return /^[qQ]?$/.test(percent[1]) ? string : true;
}

export const ruby: HostLanguage = {
  tokenize: (text) => scanFile(text, { comment: COMMENT, literal }),
  concat: '+',
  adjacent: 'on a line',
};
