import { leadingRun } from '../../core/binary-search';

/** Wide enough for a shallow tree, and narrow enough that moving a node's items costs little. */
const NODE_WIDTH = 64;
/** Growing an array sets room aside for 16 more items, so one as short as this is copied instead. */
const EXACT_WIDTH = 8;

/** A leaf holds items. A branch holds children, and in `items` the first item under each. */
interface Node<T> {
  items: T[];
  children: Node<T>[] | undefined;
  size: number;
}

/** An ordered collection with O(log n) insert, delete, and access by rank: a B+ tree that counts its items. */
export class RankedTree<T> {
  private root: Node<T> = { items: [], children: undefined, size: 0 };

  /** No two items may compare as equal, and an item's place must not change while it is in the tree. */
  constructor(private readonly compare: (a: T, b: T) => number) {}

  get size(): number {
    return this.root.size;
  }

  at(rank: number): T | undefined {
    return rank < 0 ? undefined : this.slice(rank, rank + 1)[0];
  }

  /** The items from rank `start` up to, but not including, `end`. */
  slice(start: number, end: number): T[] {
    const found: T[] = [];
    collect(this.root, start, end, found);
    return found;
  }

  /** The items from a rank on. The tree must not change meanwhile. */
  *from(start: number): Generator<T> {
    for (let rank = start; rank < this.size; rank += NODE_WIDTH) yield* this.slice(rank, rank + NODE_WIDTH);
  }

  /** The length of the leading run of items that pass the test. No later item may pass it. */
  countWhile(test: (item: T) => boolean): number {
    let count = 0;
    for (let node = this.root; ; ) {
      const passed = leadingRun(node.items, test);
      if (!node.children || passed === 0) return count + passed;
      for (let at = 0; at < passed - 1; at++) count += node.children[at].size;
      node = node.children[passed - 1];
    }
  }

  /** Replaces the items, in O(n). They must be in order. */
  load(items: T[]): void {
    let level = chunks(items).map((part): Node<T> => ({ items: part, children: undefined, size: part.length }));
    while (level.length > 1) level = chunks(level).map(branch);
    this.root = level[0] ?? { items: [], children: undefined, size: 0 };
  }

  insert(item: T): void {
    const { root } = this;
    const sibling = this.insertUnder(root, item);
    if (sibling) this.root = branch([root, sibling]);
  }

  /** Removes an item that is in the tree. */
  delete(item: T): void {
    this.deleteUnder(this.root, item);
    while (this.root.children?.length === 1) this.root = this.root.children[0];
  }

  /** A tree of the same items. */
  clone(): RankedTree<T> {
    const copy = new RankedTree(this.compare);
    copy.root = cloneNode(this.root);
    return copy;
  }

  /** The position of the last of `items` that is not after `item`, or -1. */
  private locate(items: T[], item: T): number {
    let low = 0;
    for (let high = items.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (this.compare(items[middle], item) <= 0) low = middle + 1;
      else high = middle;
    }
    return low - 1;
  }

  /** Returns the node's new right half, if it had to split. */
  private insertUnder(node: Node<T>, item: T): Node<T> | undefined {
    const { items, children } = node;
    const at = this.locate(items, item);
    node.size++;
    if (children) {
      if (at < 0) items[0] = item;
      const child = Math.max(at, 0);
      const sibling = this.insertUnder(children[child], item);
      if (!sibling) return undefined;
      items.splice(child + 1, 0, sibling.items[0]);
      children.splice(child + 1, 0, sibling);
    } else if (items.length < EXACT_WIDTH) {
      node.items = items.toSpliced(at + 1, 0, item);
    } else {
      items.push(item);
      for (let slot = items.length - 1; slot > at + 1; slot--) items[slot] = items[slot - 1];
      items[at + 1] = item;
    }
    return items.length > NODE_WIDTH ? split(node) : undefined;
  }

  /** Thin nodes are not merged: dropping the empty ones keeps the height logarithmic in the number of inserts. */
  private deleteUnder(node: Node<T>, item: T): void {
    const { items, children } = node;
    const at = this.locate(items, item);
    node.size--;
    if (children) {
      this.deleteUnder(children[at], item);
      if (children[at].size > 0) {
        items[at] = children[at].items[0];
        return;
      }
      children.splice(at, 1);
    }
    for (let slot = at + 1; slot < items.length; slot++) items[slot - 1] = items[slot];
    items.pop();
  }
}

function branch<T>(children: Node<T>[]): Node<T> {
  const size = children.reduce((sum, child) => sum + child.size, 0);
  return { items: children.map((child) => child.items[0]), children, size };
}

function chunks<T>(all: T[]): T[][] {
  const length = Math.ceil(all.length / NODE_WIDTH);
  return Array.from({ length }, (_, at) => all.slice(at * NODE_WIDTH, (at + 1) * NODE_WIDTH));
}

function split<T>(node: Node<T>): Node<T> {
  const half = NODE_WIDTH / 2;
  const items = node.items.splice(half);
  const sibling = node.children
    ? branch(node.children.splice(half))
    : { items, children: undefined, size: items.length };
  node.size -= sibling.size;
  return sibling;
}

function collect<T>({ items, children }: Node<T>, start: number, end: number, found: T[]): void {
  if (!children) {
    for (let at = Math.max(start, 0); at < end && at < items.length; at++) found.push(items[at]);
    return;
  }
  for (let at = 0, skipped = 0; at < children.length && skipped < end; skipped += children[at++].size) {
    if (skipped + children[at].size > start) collect(children[at], start - skipped, end - skipped, found);
  }
}

function cloneNode<T>({ items, children, size }: Node<T>): Node<T> {
  return { items: items.slice(), children: children?.map(cloneNode), size };
}
