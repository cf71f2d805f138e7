import type { Expression } from 'luaparse';
import type { Contents, ResultUse } from '../../analysis/uses';

export interface ReturnedPart {
  contents: Contents;
  /** The expression that gives it, or else the nearest that holds it. */
  node: Expression;
  isExact: boolean;
}

/** The expression for an item of a table that is written out in place. */
export function itemNode(table: Expression, index: unknown): Expression | undefined {
  if (table.type !== 'TableConstructorExpression' || typeof index !== 'number') return undefined;
  return table.fields.filter(({ type }) => type === 'TableValue')[index - 1]?.value;
}

/** A returned value, and each item of it that Redis converts. */
export function returnedParts({ node, contents }: ResultUse): ReturnedPart[] {
  const parts = contents.map((held): ReturnedPart => ({ contents: held, node: node.arguments[0], isExact: true }));
  for (const part of parts) {
    for (const { key, contents: item } of part.contents.entries) {
      if (typeof key === 'string' || (key === undefined && part.contents.keyed)) continue;
      const own = part.isExact ? itemNode(part.node, key) : undefined;
      parts.push({ contents: item, node: own ?? part.node, isExact: own !== undefined });
    }
  }
  return parts;
}
