import { replyNotation } from '../core/catalog/describe-reply';
import { API } from '../core/lua/api';
import { isInput } from './tables';
import { FALSE, FUNCTION, isKnown, NIL, NUMBER, STRING, TABLE, type Table, TRUE, type Value } from './value';

/** How many of a table's fields a description names. */
const MAX_NAMED_FIELDS = 6;

function namedFields({ source, fields }: Table): string[] {
  if (source) return source.shape.kind === 'wrapper' ? [source.shape.field] : [];
  return [...fields].flatMap(([key, { value }]) =>
    typeof key === 'string' && /^[a-z_]\w*$/i.test(key) && value.kinds !== NIL ? [key] : [],
  );
}

function describeTable(table: Table): string {
  if (isInput(table)) return 'string[]';
  if (table.source) return replyNotation({ ...table.source.shape, missing: undefined });
  const names = namedFields(table);
  const shown = names.length > MAX_NAMED_FIELDS ? [...names.slice(0, MAX_NAMED_FIELDS), '...'] : names;
  return shown.length > 0 ? `{ ${shown.join(', ')} }` : 'table';
}

function describeFunction({ callee: { api, closure } }: Value): string {
  if (!closure) return API.get(api ?? '')?.signature ?? 'function';
  return `function(${closure.node.parameters.map((name) => (name.type === 'Identifier' ? name.name : '...')).join(', ')})`;
}

/** A value's type in short, such as `string | false`. */
export function describeValue(value: Value): string {
  if (!isKnown(value)) return 'any';
  const { kinds, tables, failure, callee } = value;
  const booleans = kinds & (TRUE | FALSE);
  const parts = [
    kinds & NUMBER && 'number',
    kinds & STRING && 'string',
    ...(kinds & TABLE ? (tables?.map(describeTable) ?? ['table']) : []),
    kinds & FUNCTION && describeFunction(value),
    booleans && (booleans === FALSE ? 'false' : 'boolean'),
    kinds & NIL && !callee.api && 'nil',
    failure.pcallResult && '{ err = string }',
  ];
  return [...new Set(parts.filter((part) => typeof part === 'string'))].join(' | ');
}

/** The names that can follow a dot after the value, other than a library's. */
export function fieldsOf({ tables = [], failure: { pcallResult } }: Value): string[] {
  return [...new Set([...tables.flatMap(namedFields), ...(pcallResult ? ['err'] : [])])];
}
