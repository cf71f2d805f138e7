import { type CompletionItem, CompletionItemKind, type Hover, type Position, Range } from 'vscode-languageserver';
import { loadCaseFile } from '../../core/cases/case-files';
import { COMMANDS } from '../../core/catalog/catalog';
import type { Dialect } from '../../core/dialect/dialect';
import { splitLines } from '../../core/script/lines';
import { loadScript } from '../../core/script/load';
import { inferSignature } from '../../core/script/signature';
import type { ReadText } from '../../core/script/source';
import { unlessUserError } from '../../core/user-error';
import schema from '../../schemas/case.schema.json';
import { commandItem } from '../features/completion';
import { closeAtWholeWords } from '../features/whole-words';

type Properties = Record<string, { description: string }>;

/** The mappings that have fields, by the fields that lead to them. */
const FIELDS = new Map<string, Properties>([
  ['', schema.properties],
  ['cases', schema.definitions.case.properties],
  ['cases.steps', schema.definitions.step.properties],
]);

/** A half-typed file does not parse, so the cursor's place is read from the indentation. */
interface Line {
  /** Where its dash is, or else its text. */
  indent: number;
  /** Where its text is. */
  column: number;
  field?: string;
}

function shapeOf(line: string): Line {
  const [, spaces, dash, field] = /^( *)((?:- +)?)(?:(\w+):(?= |$))?/.exec(line) as RegExpExecArray;
  return { indent: spaces.length, column: spaces.length + dash.length, field };
}

const isBlank = (line: string): boolean => /^\s*(#|$)/.test(line);

/** The fields that the line lies under, such as `cases.steps`. */
function pathOf(lines: string[], at: number, own: Line): string {
  const path: string[] = [];
  let inner = own;
  for (const line of lines.slice(0, at).reverse()) {
    const shape = shapeOf(line);
    // A list may stand at the indentation of its field.
    const holds = shape.column < inner.indent || (shape.column === inner.indent && inner.column > inner.indent);
    if (isBlank(line)) continue;
    if (holds) path.unshift(shape.field ?? '?');
    if (holds || shape.column === inner.column) inner = holds || shape.indent < inner.indent ? shape : inner;
  }
  return path.join('.');
}

/** The other fields of the mapping that the line is in. */
function siblingsOf(lines: string[], at: number, own: Line): Set<string | undefined> {
  const found = new Set<string | undefined>();
  for (const step of own.column > own.indent ? [1] : [-1, 1]) {
    for (let other = at + step; lines[other] !== undefined; other += step) {
      if (isBlank(lines[other])) continue;
      const { indent, column, field } = shapeOf(lines[other]);
      const isOutside = indent < own.column;
      if (column === own.column && (step < 0 || !isOutside)) found.add(field);
      if (isOutside) break;
    }
  }
  return found;
}

function fieldItems(properties: Properties, taken: Set<string | undefined> = new Set()): CompletionItem[] {
  return Object.entries(properties)
    .filter(([name]) => !taken.has(name))
    .map(([label, { description }], order) => ({
      label,
      kind: CompletionItemKind.Property,
      documentation: description,
      insertText: /^(cases|setup|after|steps)$/.test(label) ? `${label}:` : `${label}: `,
      sortText: `${order}`.padStart(2, '0'),
    }));
}

function functionItems(file: string, read: ReadText): CompletionItem[] {
  const signature = unlessUserError(() => inferSignature(loadScript(loadCaseFile(file, read).script, read)));
  return signature?.functions.map(({ name }) => ({ label: name, kind: CompletionItemKind.Function })) ?? [];
}

/** Fields from the schema, the names of commands, and a library's functions. */
export function completeCaseFile(
  file: string,
  read: ReadText,
  { line, character }: Position,
  target?: Dialect,
): CompletionItem[] {
  const commandItems = (): CompletionItem[] => [...(target?.commands ?? COMMANDS).values()].map(commandItem);
  const lines = splitLines(read(file) ?? '');
  const typed = (lines[line] ?? '').slice(0, character);
  const word = /(?:\bJSON\.)?\w*$/i.exec(typed.slice(-100))?.[0] ?? '';
  const own = shapeOf(typed);
  const lead = typed.slice(own.column, typed.length - word.length);
  const path = pathOf(lines, line, own);
  const fields = FIELDS.get(path);
  let items: CompletionItem[] = [];
  if (lead === '' && fields) items = fieldItems(fields, siblingsOf(lines, line, own));
  else if (fields ? /^command: +['"]?$/.test(lead) : /\.(setup|after)$/.test(path) && /^['"]?$/.test(lead))
    items = word ? closeAtWholeWords(commandItems(), word) : commandItems();
  else if (fields && /^function: +$/.test(lead)) items = closeAtWholeWords(functionItems(file, read), word);
  else if (/\.reply$/.test(path) && lead === '') items = fieldItems(schema.definitions.form.properties);
  else if (/[[,:] *\{ *$/.test(lead.slice(-100))) {
    items = fieldItems(schema.definitions[/^(keys|args)$/.test(own.field ?? '') ? 'bytes' : 'form'].properties);
  }
  const range = Range.create(line, character - word.length, line, character);
  return items.map(({ insertText, ...item }) => ({ ...item, textEdit: { range, newText: insertText ?? item.label } }));
}

/** What the schema says of the field under the cursor. */
export function hoverInCaseFile(text: string, { line, character }: Position): Hover | null {
  const lines = splitLines(text);
  const own = shapeOf(lines[line] ?? '');
  const { field = '', column } = own;
  const fields = FIELDS.get(pathOf(lines, line, own)) ?? {};
  if (!Object.hasOwn(fields, field) || character < column || character > column + field.length) return null;
  return {
    contents: { kind: 'plaintext', value: fields[field].description },
    range: Range.create(line, column, line, column + field.length),
  };
}
