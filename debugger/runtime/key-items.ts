import type { Bytes } from '../../core/bytes';
import { BytesSet } from '../../core/bytes-map';
import { describeKey, showRowValue, showWord } from '../../core/display';
import type { KeySnapshot, Row } from '../../core/key-snapshot';
import type { Database } from '../../engine/keyspace/database';
import { snapshot } from '../../engine/keyspace/snapshot';
import type { LuaValue } from '../../engine/lua/runtime';
import { Abort } from '../../engine/watchdog';
import type { Execution } from './execution';
import { type Item, type Listing, listingOf, UNPAGED_CHILDREN } from './listings';
import { pieces } from './lua-items';
import { PREVIEW_LENGTH } from './preview';

const PREVIEW_ROWS = 10;

/** The Keyspace scope. */
export class KeyItems {
  /** `write` runs a command on the script's database, with Lua values for words. */
  constructor(
    private readonly execution: Execution,
    private readonly write: (words: LuaValue[]) => void,
  ) {}

  /** The keys of the script's database, and then each other database that has some. */
  scope(): Listing {
    const { connection, keys } = this.execution.run;
    const { db, engine } = connection;
    if (engine.keyspace.loader) for (const key of keys.slice(0, UNPAGED_CHILDREN)) copyIn(db, key);
    const others = engine.keyspace.databases
      .filter((other) => other !== db && (other.presentKeys.length > 0 || this.execution.written.has(other)))
      .map(
        (other): Item => ({
          name: `database ${other.index}`,
          value: '',
          type: '',
          children: () => this.keys(other, []),
        }),
      );
    return this.keys(db, keys, others);
  }

  /** The keys that the script names or wrote come first. The cost does not grow with the keyspace. */
  private keys(db: Database, declared: readonly Bytes[], others: Item[] = []): Listing {
    const first = new BytesSet();
    for (const keys of [declared, this.execution.written.get(db) ?? []]) {
      for (const key of keys) {
        if (first.size === UNPAGED_CHILDREN) break;
        if (db.getRaw(key) || this.mark(db, key)) first.add(key);
      }
    }
    const rest = db.presentKeys.length - [...first].filter((key) => db.getRaw(key)).length;
    const paged = rest > UNPAGED_CHILDREN;
    const named = [...first, ...(paged ? [] : db.presentKeys.filter((key) => !first.has(key)).sort())];
    const namedCount = named.length + others.length;
    const slice = (start: number, end: number): Item[] => {
      const items = start < namedCount ? [...named.map((key) => this.item(db, key)), ...others].slice(start, end) : [];
      let at = namedCount;
      for (const key of paged ? db.presentKeys : []) {
        if (at >= end) break;
        if (!first.has(key) && at++ >= start) items.push(this.item(db, key));
      }
      return items;
    };
    return { namedCount, indexedCount: paged ? rest : 0, slice };
  }

  private mark(db: Database, key: Bytes): 'created' | 'changed' | 'deleted' | undefined {
    return this.execution.checkpoint.journal.effect(db, key);
  }

  private item(db: Database, key: Bytes): Item {
    const stored = db.getRaw(key);
    const name = showWord(key);
    if (!stored) return { name: `${name} (deleted)`, value: '(nil)', type: 'deleted by this script', key };
    const { now } = this.execution.run.connection;
    const head = snapshot(stored, now, 0, PREVIEW_ROWS);
    const mark = this.mark(db, key);
    const type = [describeKey({ ...head, ttl: undefined }), showTtl(head.ttl), ...(mark ? [MARKS[mark]] : [])].join(
      ', ',
    );
    const editable = db === this.execution.run.connection.db;
    if (head.type === 'string') {
      const assign = (value: LuaValue): Item => {
        this.write(['SET', key, value, 'KEEPTTL']);
        return this.item(db, key);
      };
      const [row] = head.rows;
      const value = showRowValue(head, row);
      return { name, value, type, key, children: pieces(row.value), assign: editable ? assign : undefined };
    }
    const page = (start: number, end: number): Item[] => {
      const current = db.getRaw(key);
      const rows = current && snapshot(current, now, start, end - start);
      return rows?.rows.map((row, at) => this.row(key, rows, row, start + at, editable)) ?? [];
    };
    return {
      name,
      value: previewKey(head),
      type,
      key,
      children: () => listingOf(db.getRaw(key)?.value.size ?? 0, page),
    };
  }

  private row(key: Bytes, page: KeySnapshot, row: Row, position: number, editable: boolean): Item {
    const { label = `${position}` } = row;
    const name = page.type === 'list' || page.type === 'set' ? `[${label}]` : showWord(label);
    const item: Item = {
      name,
      value: showRowValue(page, row),
      type: ROW_TYPES[page.type],
      children: pieces(row.value),
    };
    const command = SETTERS[page.type];
    if (!command || !editable) return item;
    const assign = (value: LuaValue): Item => {
      this.write(page.type === 'zset' ? [command, key, value, label] : [command, key, label, value]);
      // HSET takes a field's expiry away.
      if (row.expiresAt !== undefined) this.write(['HPEXPIREAT', key, `${row.expiresAt}`, 'FIELDS', '1', label]);
      return this.row(key, page, { ...row, label, value: `${value}` }, position, editable);
    };
    return { ...item, assign };
  }
}

const MARKS = { created: 'changed (created by this script)', changed: 'changed by this script', deleted: '' };
const ROW_TYPES = {
  string: 'string',
  list: 'element',
  hash: 'field',
  set: 'member',
  zset: 'score',
  stream: 'entry',
  array: 'item',
  'ReJSON-RL': 'JSON',
};
const SETTERS: Partial<Record<KeySnapshot['type'], Bytes>> = { list: 'LSET', hash: 'HSET', zset: 'ZADD' };

function showTtl(ttl: number | undefined): string {
  return ttl === undefined ? 'no expiry' : `TTL ${ttl / 1000} s`;
}

function previewKey(head: KeySnapshot): string {
  const shown: string[] = [];
  for (let room = PREVIEW_LENGTH; shown.length < head.rows.length && room > 0; ) {
    const row = head.rows[shown.length];
    const label = row.label === undefined || head.type === 'list' ? '' : `${showWord(row.label, 40)}: `;
    shown.push(label + showRowValue(head, { value: row.value }, 40));
    room -= shown[shown.length - 1].length;
  }
  if (shown.length < head.size) shown.push(`… ${head.size - shown.length} more`);
  return head.type === 'list' ? `list [${shown.join(', ')}]` : `${head.type} {${shown.join(', ')}}`;
}

/** A dry run copies a key on its first touch, and the user wants to see the declared ones before that. */
function copyIn(db: Database, key: Bytes): void {
  try {
    db.readWithoutTouch(key);
  } catch (thrown) {
    // The script gets the same refusal if it touches the key.
    if (!(thrown instanceof Abort)) throw thrown;
  }
}
