import { type Bytes, isText, toBytes } from '../bytes';
import { plainScript } from './assemble';
import { toScriptOffset } from './locations';
import type { FileRange } from './script';
import type { Source } from './source';

export interface TextEdit {
  range: FileRange;
  text: string;
}

/** The edits must not overlap. Those at the same place go in in their order. */
export function applyEdits(text: string, edits: TextEdit[]): string {
  let result = '';
  let copied = 0;
  for (const edit of edits.toSorted((a, b) => a.range.start - b.range.start)) {
    result += text.slice(copied, edit.range.start) + edit.text;
    copied = edit.range.end;
  }
  return result + text.slice(copied);
}

/** The file's bytes after the edits, without its BOM. Bytes that are not UTF-8 stay as they are. */
export function applyEditsToBytes(source: Source, edits: TextEdit[]): Bytes {
  if (isText(source.bytes)) return toBytes(applyEdits(source.text, edits));
  const script = plainScript(source);
  const byteAt = (offset: number): number => toScriptOffset(script, source.path, offset) ?? 0;
  return applyEdits(
    source.bytes,
    edits.map(({ range, text }) => ({
      range: { ...range, start: byteAt(range.start), end: byteAt(range.end) },
      text: toBytes(text),
    })),
  );
}
