import type { Markup, MarkupElement } from '../../client/panel/markup';

export const textOf = (markup: Markup): string =>
  typeof markup === 'string' ? markup : markup.children.map(textOf).join('|');

/** The elements of a markup that have a tag or a class. */
export function findAll(markup: Markup, name: string): MarkupElement[] {
  if (typeof markup === 'string') return [];
  const matches = markup.tag === name || `${markup.attributes.class}`.split(' ').includes(name);
  return [...(matches ? [markup] : []), ...markup.children.flatMap((child) => findAll(child, name))];
}
