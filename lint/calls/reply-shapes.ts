// The replies that a caller may get, as Redis converts what a script returns.
import type { Statement } from 'luaparse';
import type { Contents } from '../../analysis/uses';
import { FALSY, isKnown, NUMBER, STRING, TABLE, TRUE, type Value } from '../../analysis/value';
import { toText } from '../../core/bytes';
import { replyNotation } from '../../core/catalog/describe-reply';
import type { RuleContext } from '../rules/rule';

const MAX_SHOWN_TEXT = 40;
const MAX_SHOWN_ITEMS = 8;
const MAX_DEPTH = 2;

function quoted({ constant }: Value): string {
  return typeof constant === 'string' && constant.length <= MAX_SHOWN_TEXT
    ? ` ${JSON.stringify(toText(constant))}`
    : '';
}

function tableShape({ value, entries, closed }: Contents, depth: number): string {
  const shape = value.tables?.length === 1 ? value.tables[0].source?.shape : undefined;
  const wrapper = entries.find(({ key }) => key === 'err') ?? entries.find(({ key }) => key === 'ok');
  if (wrapper) return `${wrapper.key === 'err' ? 'error' : 'status'}${quoted(wrapper.contents.value)}`;
  if (shape?.kind === 'wrapper' && shape.field === 'ok') return 'status';
  if (shape?.kind === 'wrapper' && shape.field === 'err') return 'error';
  if (shape?.kind === 'list' || shape?.kind === 'tuple')
    return replyNotation({ ...shape, missing: undefined }).replace(
      /\{ | \}|false/g,
      (part) => ({ '{ ': '[', ' }': ']' })[part] ?? 'nil',
    );
  const items = entries.filter(({ key }) => typeof key === 'number').sort((a, b) => Number(a.key) - Number(b.key));
  if (!closed || depth >= MAX_DEPTH || items.length > MAX_SHOWN_ITEMS) return 'array';
  return `[${items.map(({ contents }) => shapesOf(contents.value, [contents], depth + 1).join(' | ')).join(', ')}]`;
}

function shapesOf(value: Value, tables: Contents[], depth: number): string[] {
  if (!isKnown(value)) return ['any'];
  const { kinds, constant, failure } = value;
  const isWhole = typeof constant === 'number' && Number.isSafeInteger(Math.trunc(constant));
  return [
    kinds & NUMBER && (isWhole ? `integer ${Math.trunc(constant)}` : 'integer'),
    kinds & TRUE && 'integer 1',
    kinds & STRING && `string${quoted(value)}`,
    ...(kinds & TABLE ? (tables.length > 0 ? tables.map((table) => tableShape(table, depth)) : ['array']) : []),
    kinds & FALSY && 'nil',
    failure.pcallResult && depth === 0 && 'error',
  ].filter((shape) => typeof shape === 'string');
}

function alwaysEnds(body: Statement[]): boolean {
  const last = body.at(-1);
  if (last?.type === 'IfStatement')
    return last.clauses.at(-1)?.type === 'ElseClause' && last.clauses.every((clause) => alwaysEnds(clause.body));
  if (last?.type === 'CallStatement')
    return last.expression.base.type === 'Identifier' && last.expression.base.name === 'error';
  if (last?.type === 'WhileStatement') return last.condition.type === 'BooleanLiteral';
  return last?.type === 'DoStatement' ? alwaysEnds(last.body) : last?.type === 'ReturnStatement';
}

/** In RESP2's terms. Any script may also fail with an error that it does not return itself. */
export function replyShapes({ uses }: RuleContext, body: Statement[]): string[] {
  const shapes = new Set(
    uses.result.flatMap(({ values: { list, rest }, contents }) =>
      list[0] ? shapesOf(list[0].value, contents, 0) : [rest ? 'any' : 'nil'],
    ),
  );
  if (!alwaysEnds(body)) shapes.add('nil');
  // `integer` covers `integer 0`.
  return [...shapes].filter((shape) => !shape.includes(' ') || !shapes.has(shape.split(' ')[0]));
}
