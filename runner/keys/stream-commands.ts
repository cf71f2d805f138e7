import type { Bytes } from '../../core/bytes';
import type { Integer, Reply } from '../../core/reply';
import { fieldsOf } from '../replies';
import type { KeyCopy } from './key-copy';

type Entry = [id: Bytes, fields: Bytes[]];
type Pending = [id: Bytes, consumer: Bytes, deliveredAt: number, deliveries: Integer];
type Fields = ReturnType<typeof fieldsOf>;

/** The commands that rebuild a stream, from XINFO STREAM FULL. Older servers lack some of its fields. */
export function streamCommands(key: Bytes, { contents, clockShift = 0 }: KeyCopy): Bytes[][] {
  const info = fieldsOf(contents);
  const entries = info.entries as Entry[];
  const groups = (info.groups as Reply[]).map(fieldsOf);

  // Only an entry that exists can be made pending, so each deleted one gets a stand-in for a while.
  const present = new Set(entries.map(([id]) => id));
  const pendingIds = new Set(groups.flatMap((group) => (group.pending as Pending[]).map(([id]) => id)));
  const gone = [...pendingIds].filter((id) => !present.has(id));
  const all = gone.length > 0 ? sortedById([...entries, ...gone.map((id): Entry => [id, ['', '']])]) : entries;
  // Those at the head are trimmed, as XDEL would count them in max-deleted-entry-id.
  const afterHead = entries.length > 0 ? all.slice(all.indexOf(entries[0])) : [];

  return [
    ['XGROUP', 'CREATE', key, '', '0', 'MKSTREAM'],
    ['XGROUP', 'DESTROY', key, ''],
    ...all.map(([id, fields]) => ['XADD', key, id, ...fields]),
    ...groups.flatMap((group) => groupCommands(key, group, clockShift)),
    ...afterHead.filter(([id]) => !present.has(id)).map(([id]) => ['XDEL', key, id]),
    ['XTRIM', key, 'MAXLEN', `${entries.length}`],
    [
      'XSETID',
      key,
      `${info['last-generated-id']}`,
      ...option('ENTRIESADDED', info['entries-added']),
      ...option('MAXDELETEDID', info['max-deleted-entry-id']),
    ],
    ...groups.map(({ name, 'last-delivered-id': id, 'entries-read': read }) => [
      ...['XGROUP', 'SETID', key, `${name}`, `${id}`],
      ...option('ENTRIESREAD', read),
    ]),
    ...(info['idmp-duration']
      ? [['XCFGSET', key, 'IDMP-DURATION', `${info['idmp-duration']}`, 'IDMP-MAXSIZE', `${info['idmp-maxsize']}`]]
      : []),
  ];
}

function groupCommands(key: Bytes, group: Fields, clockShift: number): Bytes[][] {
  const name = `${group.name}`;
  const consumers = (group.consumers as Reply[]).map((consumer) => `${fieldsOf(consumer).name}`);
  const makePending = ([id, consumer, deliveredAt, deliveries]: Pending): Bytes[] => {
    const options = ['RETRYCOUNT', `${deliveries}`, 'FORCE'];
    const released = consumer === '' && deliveredAt === 0;
    return released
      ? ['XNACK', key, name, 'FAIL', 'IDS', '1', id, ...options]
      : [
          'XCLAIM',
          key,
          name,
          consumer,
          '0',
          id,
          'TIME',
          `${Math.max(deliveredAt + clockShift, 0)}`,
          ...options,
          'JUSTID',
        ];
  };
  return [
    ['XGROUP', 'CREATE', key, name, '0'],
    ...consumers.map((consumer) => ['XGROUP', 'CREATECONSUMER', key, name, consumer]),
    ...(group.pending as Pending[]).map(makePending),
  ];
}

function option(name: Bytes, value: Reply | undefined): Bytes[] {
  return value === undefined || value === null ? [] : [name, `${value}`];
}

function sortedById(entries: Entry[]): Entry[] {
  const padded = entries.map((entry) => ({ entry, order: entry[0].replace(/\d+/g, (part) => part.padStart(20, '0')) }));
  return padded.sort((a, b) => (a.order < b.order ? -1 : 1)).map(({ entry }) => entry);
}
