import type { View, ViewElement } from '../../client/panel/markup';

export const textOf = (view: View): string => (typeof view === 'string' ? view : view.children.map(textOf).join('|'));

/** The elements of a view that have a tag or a class. */
export function findAll(view: View, name: string): ViewElement[] {
  if (typeof view === 'string') return [];
  const matches = view.tag === name || `${view.attributes.class}`.split(' ').includes(name);
  return [...(matches ? [view] : []), ...view.children.flatMap((child) => findAll(child, name))];
}
