import type { Bytes } from '../../core/bytes';
import { parseLua } from '../../core/lua/parse';
import { toFileRange } from '../../core/script/locations';
import type { Script, Segment } from '../../core/script/script';
import { codeTokens, stringContent, type Token } from '../../core/script/tokens';

/** Each patch costs a parse, so a long script gets fewer. After half of them, all from the next error on is blanked. */
const MAX_PATCHES = 60;
const MAX_PARSED_BYTES = 8 * 1024 * 1024;

/** Stands for a name or a value that is not typed yet. */
export const GAP = '__gap';

function insert(script: Script, at: number, bytes: Bytes): Script {
  const before: Segment[] = [];
  const after: Segment[] = [];
  const shifted = (segment: Segment): Segment => ({
    ...segment,
    start: segment.start + bytes.length,
    end: segment.end + bytes.length,
  });
  for (const segment of script.segments) {
    if (segment.end <= at) before.push(segment);
    else if (segment.start >= at) after.push(shifted(segment));
    else {
      const { source } = segment;
      const cut = toFileRange(script, at).start;
      before.push({ ...segment, end: at, source: { ...source, end: cut } });
      after.push(shifted({ ...segment, start: at, source: { ...source, start: cut } }));
    }
  }
  const place = before.at(-1)?.source ?? { file: script.file, start: 0, end: 0 };
  const added: Segment = { start: at, end: at + bytes.length, source: { ...place, start: place.end }, kind: 'added' };
  return {
    ...script,
    bytes: script.bytes.slice(0, at) + bytes + script.bytes.slice(at),
    segments: [...before, added, ...after],
  };
}

/** Only ASCII is overwritten in place. Other bytes carry the map to the file, so they are put in a comment. */
function blank(script: Script, start: number, end: number, filler = ''): Script {
  const { bytes } = script;
  if (/[\x80-\xff]/.test(bytes.slice(start, end))) return insert(insert(script, end, ']=====]'), start, ' --[=====[');
  return { ...script, bytes: bytes.slice(0, start) + filler.padEnd(end - start) + bytes.slice(end) };
}

function isUnclosed(token: Token): boolean {
  return /^["']/.test(token.text) && stringContent(token)?.length === token.text.length - 1;
}

function patch(script: Script, index: number, message: string): Script {
  const tokens = codeTokens(script.bytes);
  const next = tokens.findIndex(({ end }) => end > index);
  const token: Token | undefined = tokens[next];
  const previous = tokens.at(next < 0 ? -1 : next - 1);
  const unclosed = [previous, token].find((candidate) => candidate && isUnclosed(candidate));
  if (unclosed) return insert(script, unclosed.end, ` ${unclosed.text[0]}`);
  if (/unfinished long/.test(message)) {
    const open = script.bytes.match(/\[=*\[/g)?.at(-1) ?? '[[';
    return insert(script, script.bytes.length, open.replaceAll('[', ']'));
  }
  const wanted = /\] '?(<\w+>|[^' ]+)'?(?: or \S+)? expected/.exec(message)?.[1];
  const endsBlock = !token || /^(?:end|else|elseif|until)$/.test(token.text);
  if (token && !endsBlock && /^(?:<eof>|end|until)$/.test(wanted ?? '')) {
    // Code after a `return`: make an assignment of it.
    const stop = tokens.slice(0, next).findLast(({ text }) => text === 'return' || text === 'break');
    if (stop) return blank(script, stop.start, stop.end, stop.text === 'return' ? '_G._=' : '');
  } else if (wanted === 'end' || wanted === 'until') {
    return insert(script, token?.start ?? script.bytes.length, `\n${wanted} `);
  } else if (previous && wanted && wanted !== '<eof>') {
    return insert(script, previous.end, ` ${wanted.startsWith('<') ? GAP : wanted} `);
  } else if (previous && !wanted && (previous.kind === 'name' || previous.text === ']') && startsStatement(token)) {
    if (!/^(?:end|then|do|else|repeat|break)$/.test(previous.text)) return insert(script, previous.end, '()');
  }
  const culprit = token ?? previous;
  return culprit ? blank(script, culprit.start, culprit.end) : script;
}

function startsStatement(token: Token | undefined): boolean {
  return !token || token.kind === 'name';
}

/**
 * Makes half-typed code parse, by adding what the parser asks for and blanking what it cannot take. The result maps
 * to the same files, so features need not know. It is the script itself where nothing is wrong.
 */
export function makeParsable(script: Script): Script {
  const patches = Math.min(MAX_PATCHES, Math.ceil(MAX_PARSED_BYTES / (script.bytes.length + 1)));
  let parsable = script;
  for (let round = 0; round < patches; round++) {
    const parsed = parseLua(parsable.bytes);
    const error = 'cause' in parsed && parsed.cause;
    if (!error) break;
    if (round === patches >> 1) parsable = blank(parsable, error.index, parsable.bytes.length);
    else parsable = patch(parsable, error.index, error.message);
  }
  return parsable;
}
