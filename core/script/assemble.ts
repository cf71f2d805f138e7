import path from 'node:path';
import { type Bytes, isText, toText } from '../bytes';
import { isUserError } from '../user-error';
import { allIncludes, correctedRequest, type Include, type IncludeRule, resolveFragment } from './includes';
import type { FileRange, Script, Segment } from './script';
import { MAX_SOURCE_BYTES, type ReadText, readSource, type Source } from './source';

/** Real projects nest four or five deep. The limit keeps the stack safe. */
const MAX_INCLUDE_DEPTH = 200;

/** Files that each include the next one twice would make any number. */
const MAX_INCLUDES = 10_000;

/** A file to put before a script, and where the project file names it. */
export interface Prelude {
  file: string;
  range: FileRange;
}

/** A file, and how far it has been copied. */
interface Cursor {
  source: Source;
  byte: number;
  offset: number;
}

export function emptyScript(file: string): Script {
  return { file, bytes: '', segments: [], sources: [], problems: [], byteOrderMarks: [] };
}

export function appendSegment(script: Script, bytes: Bytes, source: FileRange, kind: Segment['kind']): void {
  const start = script.bytes.length;
  script.bytes += bytes;
  script.segments.push({ start, end: script.bytes.length, source, kind });
}

/** The file's bytes as they are, with no include resolved. */
export function plainScript(source: Source): Script {
  const script = emptyScript(source.path);
  copy(script, open(script, source), source.bytes.length);
  return script;
}

/**
 * Puts the preludes first, after a shebang, and each fragment in place of the first line that includes it, or of each
 * match of the project's patterns.
 */
export function assembleScript(
  main: Source,
  { prelude: preludes, includes: rules }: { prelude: Prelude[]; includes: IncludeRule[] },
  read?: ReadText,
  load: (file: string) => Source = (file) => readSource(file, read),
): Script {
  const script = emptyScript(main.path);
  const mainFile = path.resolve(main.path);
  const included = new Set([mainFile]);
  let count = 0;

  function splice(file: string, range: FileRange, chain: string[], repeats = false): boolean {
    const problem = (message: string): boolean => {
      script.problems.push({ range, message });
      return false;
    };
    if (chain.includes(file)) {
      const cycle = [...chain.slice(chain.indexOf(file)), file].map((link) => path.basename(link));
      return problem(`include cycle: ${cycle.join(' -> ')}`);
    }
    if (included.has(file) && !repeats) return true;
    if (++count > MAX_INCLUDES) return problem(`the script has more than ${MAX_INCLUDES} includes`);
    if (chain.length > MAX_INCLUDE_DEPTH) return problem(`includes nest more than ${MAX_INCLUDE_DEPTH} deep`);
    let source: Source;
    try {
      source = load(file);
    } catch (error) {
      if (!isUserError(error)) throw error;
      return problem(error.location ? `cannot include ${file}: ${error.message}` : `missing include: ${error.message}`);
    }
    if (script.bytes.length + source.bytes.length > MAX_SOURCE_BYTES) {
      return problem(`with ${file} the script is too large: the limit is ${MAX_SOURCE_BYTES / 2 ** 20} MB`);
    }
    included.add(file);
    expand(open(script, source), [...chain, file]);
    return true;
  }

  function resolve(folder: string, request: string, range: FileRange): string {
    const file = resolveFragment(folder, request, read);
    const right = correctedRequest(folder, request, file);
    if (right) {
      const message = `The letter case is wrong: the file is ${right}. On Linux, other tools will not find it.`;
      script.wrongCaseIncludes ??= [];
      script.wrongCaseIncludes.push({ range, message });
    }
    return file;
  }

  function expand(cursor: Cursor, chain: string[]): void {
    const { source } = cursor;
    for (const include of allIncludes(source, rules, read)) {
      if (count > MAX_INCLUDES) break;
      copy(script, cursor, include.start);
      const range = rangeOf(cursor, include);
      if (include.request === undefined) {
        script.problems.push({ range, message: 'an include needs a path in quotes: --- @include "path"' });
      } else if (
        splice(
          resolve(include.root ?? path.dirname(source.path), include.request, range),
          range,
          chain,
          include.root !== undefined,
        )
      ) {
        cursor.byte = include.end;
        cursor.offset = range.end;
      }
    }
    copy(script, cursor, source.bytes.length);
  }

  const cursor = open(script, main);
  // A prelude that is opened by itself comes after the earlier ones alone.
  const own = preludes.findIndex(({ file }) => file === mainFile);
  const before = own < 0 ? preludes : preludes.slice(0, own);
  if (before.length > 0 && main.bytes.startsWith('#!')) {
    copy(script, cursor, main.bytes.indexOf('\n') + 1 || main.bytes.length);
    endLine(script);
  }
  for (const { file, range } of before) {
    splice(file, range, [mainFile]);
    endLine(script);
  }
  expand(cursor, [mainFile]);
  return script;
}

function open(script: Script, source: Source): Cursor {
  if (!script.sources.some((known) => known.path === source.path)) {
    script.sources.push({ path: source.path, text: source.text });
    if (source.hasByteOrderMark) script.byteOrderMarks.push(source.path);
  }
  return { source, byte: 0, offset: 0 };
}

function rangeOf({ source, offset }: Cursor, { start, end }: Include): FileRange {
  return { file: source.path, start: offset, end: offset + toText(source.bytes.slice(start, end)).length };
}

/** Bytes that are not UTF-8 are sent as they are. They get segments of their own, as the text has U+FFFD there. */
function copy(script: Script, cursor: Cursor, to: number): void {
  const bytes = cursor.source.bytes.slice(cursor.byte, to);

  for (const run of isText(bytes) ? [bytes] : bytes.split(/([\x80-\xff]+)/)) {
    if (run === '') continue;
    const start = cursor.offset;
    cursor.offset += toText(run).length;
    appendSegment(
      script,
      run,
      { file: cursor.source.path, start, end: cursor.offset },
      isText(run) ? 'copy' : 'escape',
    );
  }
  cursor.byte = to;
}

/** So that a last line that is a comment does not swallow what follows. */
function endLine(script: Script): void {
  const last = script.segments.at(-1)?.source;
  if (last && !script.bytes.endsWith('\n')) appendSegment(script, '\n', { ...last, start: last.end }, 'added');
}
