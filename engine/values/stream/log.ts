import { leadingRun } from '../../../core/binary-search';
import type { Bytes } from '../../../core/bytes';
import type { Settings } from '../../settings';
import { EMPTY_LISTPACK_SIZE, listpackEntrySize } from '../listpack';
import { RankedTree } from '../ranked-tree';
import { compareIds, type StreamId, sequenceOf, timeOf } from './id';

export interface Entry {
  readonly id: StreamId;
  /** Names and values in turn. */
  readonly fields: Bytes[];
}

/** What Redis keeps in one listpack. Approximate trimming drops whole blocks, so they must fill up as they do there. */
interface Block {
  /** The ID and the fields of the first entry that was written. */
  readonly id: StreamId;
  readonly fields: Bytes[];
  entries: Entry[];
  /** These three count deleted entries too. */
  lastId: StreamId;
  written: number;
  bytes: number;
}

export interface Trim {
  /** The length to keep, or the lowest ID. */
  threshold: { maxLength: number } | { minId: StreamId };
  approximate: boolean;
  /** Stop before a block that would take the count of deleted entries past this. */
  limit: number;
}

/** The count of live entries, that of deleted ones, and the mark that ends the names: two bytes each when small. */
const BLOCK_OVERHEAD = EMPTY_LISTPACK_SIZE + 6;
const ID_BYTES = 16;

/** A stream's entries, in the order of their IDs. */
export class Log {
  length = 0;
  private blocks = new RankedTree<Block>(compareIds);
  private tail: Block | undefined;
  private radixNodes: number | undefined;

  get blockCount(): number {
    return this.blocks.size;
  }

  /** How many nodes a radix tree of the blocks' IDs has. Only XINFO asks. */
  get radixNodeCount(): number {
    const key = ({ id }: Block): string => id.toString(16).padStart(2 * ID_BYTES, '0');
    this.radixNodes ??= this.blocks.size === 0 ? 1 : countRadixNodes(Array.from(this.blocks.from(0), key), 0);
    return this.radixNodes;
  }

  append(entry: Entry, settings: Settings): void {
    const { id, fields } = entry;
    let block = this.tail;
    if (block && hasRoom(block, fields, settings)) block.entries.push(entry);
    else {
      const bytes = BLOCK_OVERHEAD + listpackEntrySize(fields.length / 2) + sizeOfEveryOther(fields, 0);
      block = { id, fields, entries: [entry], lastId: id, written: 0, bytes };
      this.blocks.insert(block);
      this.tail = block;
      this.radixNodes = undefined;
    }
    block.bytes += storedSize(entry, block);
    block.lastId = id;
    block.written++;
    this.length++;
  }

  get(id: StreamId): Entry | undefined {
    const entries = this.blocks.at(this.blockRank(id))?.entries ?? [];
    const entry = entries.at(leadingRun(entries, (other) => other.id < id));
    return entry?.id === id ? entry : undefined;
  }

  /** Up to `count` entries from `start` to `end`, both included. */
  range(start: StreamId, end: StreamId, count: number): Entry[] {
    const found: Entry[] = [];
    for (let rank = Math.max(0, this.blockRank(start)); rank < this.blocks.size; rank++) {
      const { entries } = this.blocks.at(rank) as Block;
      for (let at = leadingRun(entries, ({ id }) => id < start); at < entries.length; at++) {
        if (entries[at].id > end || found.push(entries[at]) >= count) return found;
      }
    }
    return found;
  }

  /** The same, from `end` down. */
  reverseRange(start: StreamId, end: StreamId, count: number): Entry[] {
    const found: Entry[] = [];
    for (let rank = this.blockRank(end); rank >= 0; rank--) {
      const { entries } = this.blocks.at(rank) as Block;
      for (let at = leadingRun(entries, ({ id }) => id <= end) - 1; at >= 0; at--) {
        if (entries[at].id < start || found.push(entries[at]) >= count) return found;
      }
    }
    return found;
  }

  /** Each block's entries, with the ID and the fields that it began with. */
  allBlocks(): Iterable<Entry & { readonly entries: readonly Entry[] }> {
    return this.blocks.from(0);
  }

  *entries(): Generator<Entry> {
    for (const block of this.blocks.from(0)) yield* block.entries;
  }

  delete(id: StreamId): boolean {
    const block = this.blocks.at(this.blockRank(id));
    const at = block ? leadingRun(block.entries, (other) => other.id < id) : 0;
    if (!block || block.entries[at]?.id !== id) return false;
    block.entries.splice(at, 1);
    this.length--;
    if (block.entries.length === 0) this.drop(block);
    return true;
  }

  /**
   * Deletes from the head, and returns how many entries went. With `release`, which may refuse an entry, Redis goes
   * through them one by one, even where the trim is approximate.
   */
  trim({ threshold, approximate, limit }: Trim, release?: (id: StreamId) => boolean): number {
    const { maxLength = -1, minId }: { maxLength?: number; minId?: StreamId } = threshold;
    const before = this.length;
    for (let rank = 0; this.length > maxLength; ) {
      const block = this.blocks.at(rank);
      if (!block || before - this.length + block.entries.length > limit) break;
      const whole = minId === undefined ? this.length - block.entries.length >= maxLength : block.lastId < minId;
      if (!whole && approximate && !release) break;
      const { entries } = block;
      let kept = 0;
      let at = 0;
      for (; at < entries.length && (minId === undefined ? this.length > maxLength : entries[at].id < minId); at++) {
        if (release && !release(entries[at].id)) entries[kept++] = entries[at];
        else this.length--;
      }
      entries.splice(kept, at - kept);
      if (!whole) break;
      if (entries.length === 0) this.drop(block);
      else rank++;
    }
    return before - this.length;
  }

  clone(): Log {
    const copy = new Log();
    copy.length = this.length;
    for (const block of this.blocks.from(0)) {
      copy.tail = { ...block, entries: block.entries.slice() };
      copy.blocks.insert(copy.tail);
    }
    return copy;
  }

  /** The rank of the block where the ID would be, or -1. */
  private blockRank(id: StreamId): number {
    return this.blocks.countWhile((block) => block.id <= id) - 1;
  }

  private drop(block: Block): void {
    this.blocks.delete(block);
    this.tail = this.blocks.at(this.blocks.size - 1);
    this.radixNodes = undefined;
  }
}

function hasRoom({ written, bytes, entries }: Block, fields: Bytes[], settings: Settings): boolean {
  const counters = listpackEntrySize(entries.length) + listpackEntrySize(written - entries.length) - 4;
  const size = fields.reduce((sum, field) => sum + field.length, bytes + counters);
  return (
    size < (settings['stream-node-max-bytes'] || 2 ** 30) && written < (settings['stream-node-max-entries'] || Infinity)
  );
}

function sizeOfEveryOther(fields: Bytes[], from: number): number {
  let size = 0;
  for (let at = from; at < fields.length; at += 2) size += listpackEntrySize(fields[at]);
  return size;
}

/** Flags, the ID less the block's, the values, and a count of all those. Names only where they are not the block's. */
function storedSize({ id, fields }: Entry, block: Block): number {
  const pairs = fields.length / 2;
  const sameNames =
    fields.length === block.fields.length && fields.every((field, at) => at % 2 === 1 || field === block.fields[at]);
  const time = listpackEntrySize(BigInt.asIntN(64, timeOf(id) - timeOf(block.id)));
  const sequence = listpackEntrySize(BigInt.asIntN(64, sequenceOf(id) - sequenceOf(block.id)));
  const common = 2 + time + sequence + sizeOfEveryOther(fields, 1);
  if (sameNames) return common + listpackEntrySize(pairs + 3);
  return common + listpackEntrySize(pairs) + sizeOfEveryOther(fields, 0) + listpackEntrySize(2 * pairs + 4);
}

/** `keys` are sorted, in hexadecimal, and agree before `depth`. A run of shared bytes is one node, as is a fork. */
function countRadixNodes(keys: string[], depth: number): number {
  if (depth === ID_BYTES) return 1;
  const byte = (index: number, at: number): string => keys[index].slice(2 * at, 2 * at + 2);
  let shared = depth;
  while (shared < ID_BYTES && byte(0, shared) === byte(keys.length - 1, shared)) shared++;
  if (shared > depth) return 1 + countRadixNodes(keys, shared);
  let count = 1;
  for (let from = 0, to = 1; from < keys.length; to++) {
    if (to < keys.length && byte(to, depth) === byte(from, depth)) continue;
    count += countRadixNodes(keys.slice(from, to), depth + 1);
    from = to;
  }
  return count;
}
