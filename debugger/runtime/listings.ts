import type { Bytes } from '../../core/bytes';
import { UserError } from '../../core/user-error';
import type { LuaValue } from '../../engine/lua/runtime';
import type { Expandable, PageRequest, ShownValue, ShownVariable } from '../messages';

/** Up to this many children are listed at once. Of more, the client is told to ask for pages. */
export const UNPAGED_CHILDREN = 100;
/** The most children in one answer. The user expands the last item to see more. */
const MAX_CHILDREN = 10_000;

/** A row of the variables view. */
export interface Item {
  name: string;
  value: string;
  type: string;
  expression?: string;
  /** Called for each request, as an edit may have changed them. */
  children?: () => Listing;
  /** The Redis key that it is, or that it names. */
  key?: Bytes;
  /** Changes it, and gives it as it then is. A replay calls this too, so it must find its place afresh. */
  assign?(value: LuaValue): Item;
}

/** Children: the named ones, and then the indexed ones. Only a page of them is ever made. */
export interface Listing {
  namedCount: number;
  indexedCount: number;
  /** The frame in which a new value for a child is evaluated. */
  frame?: number;
  slice(start: number, end: number): Item[];
}

/** A listing of children that are paged only if they are many. */
export function listingOf(size: number, slice: Listing['slice'], frame?: number): Listing {
  const paged = size > UNPAGED_CHILDREN;
  return { namedCount: paged ? 0 : size, indexedCount: paged ? size : 0, frame, slice };
}

interface Entry {
  children: () => Listing;
  /** What the client has seen, by name. */
  listed: Map<string, Item>;
}

/** The listings that the client may ask for during one stop. */
export class Listings {
  /** No number is used twice, so that one from an earlier stop is refused. */
  private static lastReference = 0;
  private readonly open = new Map<number, Entry>();

  add(children: () => Listing, { namedCount, indexedCount }: Listing = children()): Expandable {
    const reference = ++Listings.lastReference;
    this.open.set(reference, { children, listed: new Map() });
    return indexedCount > 0 ? { reference, namedCount, indexedCount } : { reference };
  }

  show({ value, type, children }: Item): ShownValue {
    const listing = children?.();
    const isEmpty = !children || !listing || listing.namedCount + listing.indexedCount === 0;
    return { value, type, ...(isEmpty ? { reference: 0 } : this.add(children, listing)) };
  }

  list(reference: number, { filter, start = 0, count }: PageRequest): ShownVariable[] {
    const { children, listed } = this.entry(reference);
    const listing = children();
    const { namedCount, indexedCount } = listing;
    const from = (filter === 'indexed' ? namedCount : 0) + Math.max(start, 0);
    const end = Math.min(namedCount + (filter === 'named' ? 0 : indexedCount), count ? from + count : Infinity);
    const cut = Math.min(end, from + MAX_CHILDREN);
    const items = from < cut ? listing.slice(from, cut) : [];
    if (cut < end) {
      const rest = listingOf(end - cut, (first, last) => listing.slice(cut + first, cut + last), listing.frame);
      items.push({ name: '…', value: `${end - cut} more`, type: '', children: () => rest });
    }
    return items.map((item) => {
      listed.set(item.name, item);
      return { name: item.name, expression: item.expression, readOnly: !item.assign, ...this.show(item) };
    });
  }

  find(reference: number, name: string): Item | undefined {
    const { listed } = this.entry(reference);
    if (!listed.has(name)) this.list(reference, {});
    return listed.get(name) ?? listed.get(`[${name}]`);
  }

  frameOf(reference: number): number {
    return this.entry(reference).children().frame ?? 0;
  }

  private entry(reference: number): Entry {
    const entry = this.open.get(reference);
    if (!entry) throw new UserError('that variable is gone, as the script has moved on');
    return entry;
  }
}
