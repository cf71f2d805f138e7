import { describeKey, showRowValue, showWord } from '../../core/display';
import type { KeyChange, KeySnapshot, Row } from '../../core/key-snapshot';
import { type Content, element, type Markup } from '../panel/markup';
import { notShown } from './render-reply';

/** The rows of all changed keys that are drawn. */
export const MAX_SHOWN_ROWS = 2000;
/** A row shares the panel's width with its other side. */
const ROW_BYTES = 500;
/** With more keys than this, each starts folded. */
const UNFOLDED_KEYS = 8;

/** For each row of `side`, whether `other` lacks it. A list's elements are matched by value, as their indices shift. */
export function differingRows(side: KeySnapshot, other?: KeySnapshot): boolean[] {
  const identity = ({ label, value, expiresAt }: Row): string =>
    side.type === 'list' ? value : `${expiresAt} ${label?.length} ${label}${value}`;
  const unmatched = new Map<string, number>();
  for (const id of other?.type === side.type ? other.rows.map(identity) : []) {
    unmatched.set(id, (unmatched.get(id) ?? 0) + 1);
  }
  return side.rows.map(identity).map((id) => {
    const left = unmatched.get(id) ?? 0;
    unmatched.set(id, left - 1);
    return left <= 0;
  });
}

export function changeVerb({ before, after }: KeyChange): string {
  if (!before) return 'created';
  return after ? 'changed' : 'deleted';
}

function renderSide(side: KeySnapshot | undefined, other: KeySnapshot | undefined, mark: string): Content {
  if (!side) return element('div.muted', 'no such key');
  const differs = differingRows(side, other);
  const rows = side.rows.map((row, at) =>
    element(`div.row.value${differs[at] ? `.${mark}` : ''}`, [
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
  const sides = [
    element('td', renderSide(before, after, 'removed')),
    element('td', renderSide(after, before, 'added')),
  ];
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
