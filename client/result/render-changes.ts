import { describeKey, showRowValue, showWord } from '../../core/display';
import type { KeyChange, KeySnapshot } from '../../core/key-snapshot';
import { type Content, element, type Markup } from '../panel/markup';
import { notShown } from './render-reply';

/** The rows of all changed keys that are drawn. */
export const MAX_SHOWN_ROWS = 2000;
/** A row shares the panel's width with its other side. */
const ROW_BYTES = 500;
/** With more keys than this, each starts folded. */
const UNFOLDED_KEYS = 8;

export function changeVerb({ before, after }: KeyChange): string {
  if (!before) return 'created';
  return after ? 'changed' : 'deleted';
}

function renderSide(side: KeySnapshot | undefined, mark: string): Content {
  if (!side) return element('div.muted', 'no such key');
  const rows = side.rows.map((row) =>
    element(`div.row.value${row.differs ? `.${mark}` : ''}`, [
      row.label !== undefined && element('span.muted', `${showWord(row.label, ROW_BYTES)}  `),
      showRowValue(side, row, ROW_BYTES),
    ]),
  );
  return [element('div.muted', describeKey(side)), rows, side.partial && element('div.muted', '… more, not shown')];
}

function renderChange(change: KeyChange, open: boolean): Markup {
  const { db, key, before, after } = change;
  const summary = element('summary', [
    element('span.tag', changeVerb(change)),
    element('span.value', showWord(key, ROW_BYTES)),
    db !== 0 && element('span.muted', ` in database ${db}`),
  ]);
  const headings = ['Before', 'After'].map((name) => element('th', name, { scope: 'col' }));
  const sides = [element('td', renderSide(before, 'removed')), element('td', renderSide(after, 'added'))];
  const table = element('table.change', [element('tr', headings), element('tr', sides)]);
  return element('details', [summary, table], { open });
}

/** Each changed key, before and after. */
export function renderChanges(changes: KeyChange[]): Content {
  if (changes.length === 0) return element('p.muted', 'None.');
  const views: Markup[] = [];
  for (let room = MAX_SHOWN_ROWS; views.length < changes.length && room > 0; ) {
    const change = changes[views.length];
    room -= 2 + (change.before?.rows.length ?? 0) + (change.after?.rows.length ?? 0);
    views.push(renderChange(change, changes.length <= UNFOLDED_KEYS));
  }
  return [views, views.length < changes.length && element('p.muted', notShown(changes.length - views.length))];
}
