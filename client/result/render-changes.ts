import { diffArrays } from 'diff';
import { type Bytes, toBytes, toText } from '../../core/bytes';
import { BytesMap } from '../../core/bytes-map';
import { count, describeKey, sharedStart, shorten, showRowValue, showWord } from '../../core/display';
import type { KeyChange, KeySnapshot, Row } from '../../core/key-snapshot';
import { type Content, element, type Markup } from '../panel/markup';
import { jsonLines, oneLineJson } from './json';
import { notShown } from './render-reply';

/** For all changed keys together. More would make the panel slow. */
const MAX_ELEMENTS = 5000;
/** For each side of one key, and for the lines of one JSON value. */
const MAX_ROWS_OF_KEY = 100;
/** JSON of this length is easy to read on one line. */
const SHORT_JSON_BYTES = 40;
/** A start that both sides share is left out, if it is longer than this. */
const SHARED_BYTES = 200;
/** A row shares the panel's width with its other side. */
const ROW_BYTES = 500;
/** The keys after these start folded. */
const UNFOLDED_KEYS = 5;
/** Further keys are folded together, so that the commands stay in reach. */
const LISTED_KEYS = 12;

export function changeVerb({ before, after }: KeyChange): string {
  if (!before) return 'created';
  return after ? 'changed' : 'deleted';
}

/** Lines or rows that stay in sight on each side of a change. */
const CONTEXT = 2;
/** With no more lines or rows than this, all are shown. */
const FEW = 12;

/** Shows the items that differ, and a little around them. One line stands for each run of the others. */
function aroundChanges<Item extends { differs?: boolean }>(
  items: Item[],
  noun: string,
  render: (item: Item) => Content,
): Content[] {
  const isShown = (at: number): boolean =>
    items.length <= FEW || items.slice(Math.max(0, at - CONTEXT), at + CONTEXT + 1).some(({ differs }) => differs);
  const shown: Content[] = [];
  let at = 0;
  while (at < items.length && shown.length < MAX_ROWS_OF_KEY) {
    const start = at;
    while (at < items.length && !isShown(at)) at++;
    shown.push(at > start ? element('div.muted', `… ${count(at - start, `unchanged ${noun}`)}`) : render(items[at++]));
  }
  return at < items.length ? [...shown, element('div.muted', notShown(items.length - at))] : shown;
}

function renderLine(content: Content, mark?: string): Markup {
  return element(`div.row.value${mark ? `.${mark}` : ''}`, content);
}

/** For each line, whether the other side lacks it. A comma that only joins it to the next line does not count. */
function markLines(lines: string[], others: string[]): { text: string; differs: boolean }[] {
  const comparator = (left: string, right: string): boolean => left.replace(/,$/, '') === right.replace(/,$/, '');
  const parts = diffArrays(others, lines, { comparator, maxEditLength: MAX_ROWS_OF_KEY * 2 });
  const kept = parts?.filter(({ removed }) => !removed) ?? [{ value: lines, added: true }];
  return kept.flatMap(({ value, added }) => value.map((text) => ({ text, differs: added })));
}

/** A changed value from where it differs, and JSON one member a line. `other` is the value on the other side. */
function renderChangedRow(
  side: KeySnapshot,
  row: Row,
  other: Bytes | undefined,
  mark: string,
  label: Content,
): Content {
  const isText = side.type !== 'zset' && side.type !== 'stream';
  const lines = isText && row.expiresAt === undefined ? jsonLines(row.value) : undefined;
  const otherLines = other === undefined ? [] : jsonLines(other);
  if (lines && otherLines && lines.join() !== otherLines.join()) {
    if (row.value.length <= SHORT_JSON_BYTES && (other?.length ?? 0) <= SHORT_JSON_BYTES) {
      return renderLine([label, oneLineJson(row.value, ROW_BYTES)], mark);
    }
    const marked = markLines(lines, otherLines);
    // A line that is too long to show whole may hide the change.
    if (marked.every(({ text, differs }) => !differs || other === undefined || text.length <= ROW_BYTES)) {
      const renderJsonLine = ({ text, differs }: (typeof marked)[number]): Markup =>
        renderLine(shorten(toBytes(text), ROW_BYTES, toText), differs ? mark : undefined);
      return [label && renderLine(label), aroundChanges(marked, 'line', renderJsonLine)];
    }
  }
  const skipped = other === undefined || !isText ? 0 : sharedStart(row.value, other, SHARED_BYTES);
  const lead = skipped > 0 && element('span.muted', `(${count(skipped, 'byte')} the same) …`);
  return renderLine([label, lead, showRowValue(side, { ...row, value: row.value.slice(skipped) }, ROW_BYTES)], mark);
}

function renderSide(side: KeySnapshot | undefined, otherSide: KeySnapshot | undefined, mark: string): Content[] {
  if (!side) return [element('div.muted', 'no such key')];
  // A set's members have no label, so they pair up only where one took the place of another.
  const changed = (otherSide?.type === side.type ? otherSide.rows : []).filter(({ differs }) => differs);
  const others = new BytesMap<Bytes>();
  for (const { label, value } of changed)
    if (label !== undefined || changed.length === 1) others.set(label ?? '', value);
  const rows = aroundChanges(side.rows, 'row', (row) => {
    const label = row.label !== undefined && element('span.muted', `${showWord(row.label, ROW_BYTES)}  `);
    if (row.differs) return renderChangedRow(side, row, others.get(row.label ?? ''), mark, label);
    const json = row.expiresAt === undefined ? oneLineJson(row.value, ROW_BYTES) : undefined;
    return renderLine([label, json ?? showRowValue(side, row, ROW_BYTES)]);
  });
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

function countElements(markup: Markup): number {
  return typeof markup === 'string' ? 0 : markup.children.reduce((sum, child) => sum + countElements(child), 1);
}

/** Each changed key, before and after. */
export function renderChanges(changes: KeyChange[]): Content {
  if (changes.length === 0) return element('p.muted', 'None.');
  const rendered: Markup[] = [];
  for (let room = MAX_ELEMENTS; rendered.length < changes.length && room > 0; ) {
    rendered.push(renderChange(changes[rendered.length], rendered.length < UNFOLDED_KEYS));
    room -= countElements(rendered[rendered.length - 1]);
  }
  const rest = rendered.length < changes.length && element('p.muted', notShown(changes.length - rendered.length));
  if (rendered.length <= LISTED_KEYS) return [rendered, rest];
  const summary = element('summary', count(changes.length - LISTED_KEYS, 'more key'));
  return [rendered.slice(0, LISTED_KEYS), element('details', [summary, rendered.slice(LISTED_KEYS), rest])];
}
