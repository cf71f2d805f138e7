const NONE: ReadonlySet<never> = new Set();

/** Sets by key, in insertion order. A key goes when its set is emptied. */
class SetMap<K, V> {
  private readonly sets = new Map<K, Set<V>>();

  get size(): number {
    return this.sets.size;
  }

  keys(): Iterable<K> {
    return this.sets.keys();
  }

  get(key: K): ReadonlySet<V> {
    return this.sets.get(key) ?? NONE;
  }

  add(key: K, value: V): void {
    this.sets.set(key, (this.sets.get(key) ?? new Set<V>()).add(value));
  }

  delete(key: K, value: V): void {
    const set = this.sets.get(key);
    if (set?.delete(value) && set.size === 0) this.sets.delete(key);
  }
}

/** Which connections are interested in which names, seen from both sides. */
export class Interests<Who> {
  readonly byName = new SetMap<string, Who>();
  readonly byWho = new SetMap<Who, string>();

  add(who: Who, name: string): void {
    this.byName.add(name, who);
    this.byWho.add(who, name);
  }

  delete(who: Who, name: string): void {
    this.byName.delete(name, who);
    this.byWho.delete(who, name);
  }

  clear(who: Who): void {
    for (const name of this.byWho.get(who)) this.delete(who, name);
  }
}
