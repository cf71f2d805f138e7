import { BytesMap } from '../../../core/bytes-map';
import type { Dialect } from '../../../core/dialect/dialect';
import type { Row } from '../../../core/key-snapshot';
import { formatCommand, formatWord } from '../../../core/quoting';
import type { Value } from '../../keyspace/value';
import { DEFAULT_SETTINGS, type Settings } from '../../settings';
import { byName, type Group } from './group';
import { formatId, MAX_ID, type StreamId } from './id';
import { type Entry, Log } from './log';
import { Producers } from './producers';

export class StreamValue implements Value {
  log = new Log();
  readonly groups = new BytesMap<Group>();
  producers: Producers;
  lastId: StreamId = 0n;
  maxDeletedId: StreamId = 0n;
  entriesAdded = 0n;

  constructor(settings: Settings = DEFAULT_SETTINGS) {
    this.producers = new Producers(settings);
  }

  get type(): 'stream' {
    return 'stream';
  }

  get encoding(): string {
    return 'stream';
  }

  get size(): number {
    return this.log.length;
  }

  get first(): Entry | undefined {
    return this.log.range(0n, MAX_ID, 1)[0];
  }

  get last(): Entry | undefined {
    return this.log.reverseRange(0n, MAX_ID, 1)[0];
  }

  append(entry: Entry, settings: Settings): void {
    this.log.append(entry, settings);
    this.lastId = entry.id;
    this.entriesAdded++;
  }

  delete(id: StreamId): boolean {
    if (!this.log.delete(id)) return false;
    if (id > this.maxDeletedId) this.maxDeletedId = id;
    return true;
  }

  /** Whether some group has yet to read or to acknowledge an entry. */
  isAwaited(id: StreamId): boolean {
    for (const group of this.groups.values()) if (group.lastId < id || group.find(id)) return true;
    return false;
  }

  /** Moves a group on past entries that it has just read. */
  advance(group: Group, entries: Entry[]): void {
    const firstId = this.first?.id ?? 0n;
    for (const { id } of entries) {
      const { entriesRead, lastId } = group;
      const counted = entriesRead !== undefined && lastId >= firstId && !this.hasGapsFrom(lastId);
      group.entriesRead = counted ? entriesRead + 1n : this.addedUpTo(id, firstId);
      group.lastId = id;
    }
  }

  /** How many entries a group has yet to read, unless deletions hide that. */
  lag({ lastId, entriesRead }: Group, { lagFromLength }: Dialect): bigint | undefined {
    const firstId = this.first?.id;
    const intact = firstId === undefined || this.maxDeletedId < firstId;
    if (!lagFromLength && intact && entriesRead !== undefined && this.entriesAdded > 0n)
      return this.entriesAdded - entriesRead;
    if (firstId === undefined) return 0n;
    if (lastId < firstId && intact) return BigInt(this.size);
    const read = entriesRead !== undefined && !this.hasGapsFrom(lastId) ? entriesRead : this.addedUpTo(lastId, firstId);
    return read === undefined ? undefined : this.entriesAdded - read;
  }

  clone(): StreamValue {
    const copy = new StreamValue();
    copy.log = this.log.clone();
    copy.producers = this.producers.clone();
    copy.lastId = this.lastId;
    copy.maxDeletedId = this.maxDeletedId;
    copy.entriesAdded = this.entriesAdded;
    for (const [name, group] of this.groups) copy.groups.set(name, group.clone());
    return copy;
  }

  /** The entries, and then each group with its consumers and pending entries. */
  *rows(): Generator<Row> {
    for (const { id, fields } of this.log.entries()) yield { label: formatId(id), value: formatCommand(fields) };
    if (this.lastId !== (this.last?.id ?? 0n)) yield { label: 'last ID', value: formatId(this.lastId) };
    for (const [name, group] of byName(this.groups)) {
      const label = `group ${formatWord(name)}`;
      yield { label, value: `last delivered ${formatId(group.lastId)}` };
      for (const [consumer, { pending }] of byName(group.consumers)) {
        yield { label: `${label} consumer ${formatWord(consumer)}`, value: `${pending.size} pending` };
      }
      for (const { id, owner, deliveredAt, deliveries } of group.pending.from(0)) {
        const holder = owner === undefined ? 'released' : `with ${formatWord(owner)} since ${deliveredAt}`;
        yield { label: `${label} pending ${formatId(id)}`, value: `${holder}, deliveries: ${deliveries}` };
      }
    }
  }

  private hasGapsFrom(id: StreamId): boolean {
    return this.maxDeletedId !== 0n && id <= this.maxDeletedId;
  }

  /** How many entries were ever added up to an ID of a stream that is not empty. It is known only at the ends. */
  addedUpTo(id: StreamId, firstId: StreamId): bigint | undefined {
    if (id !== 0n && id < this.maxDeletedId) return undefined;
    if (id === this.lastId) return this.entriesAdded;
    if (id > firstId || this.maxDeletedId >= firstId) return undefined;
    return this.entriesAdded - BigInt(this.size) + (id === firstId ? 1n : 0n);
  }
}
