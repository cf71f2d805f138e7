/**
 * Sorts the positions from `first` to `last`, and leaves the others in any order. It is Bentley and McIlroy's
 * quicksort, as Redis uses when only some results are wanted, so ties end up where they do there.
 */
export function partialSort<T>(items: T[], compare: (a: T, b: T) => number, first: number, last: number): void {
  const order = (a: number, b: number): number => compare(items[a], items[b]);
  const swap = (a: number, b: number, count = 1): void => {
    for (let at = 0; at < count; at++) [items[a + at], items[b + at]] = [items[b + at], items[a + at]];
  };
  const median = (a: number, b: number, c: number): number => {
    if (order(a, b) < 0) return order(b, c) < 0 ? b : order(a, c) < 0 ? c : a;
    return order(b, c) > 0 ? b : order(a, c) < 0 ? a : c;
  };

  function pivotOf(start: number, end: number): number {
    const size = end - start;
    const middle = start + (size >> 1);
    if (size <= 40) return size === 7 ? middle : median(start, middle, end - 1);
    const gap = size >> 3;
    const around = (centre: number): number => median(centre - gap, centre, centre + gap);
    return median(around(start + gap), around(middle), around(end - 1 - gap));
  }

  /** Gathers the pivot's equals at both ends, and then moves them to the middle. Returns the two parts that remain. */
  function partition(start: number, end: number): [number, number][] {
    swap(start, pivotOf(start, end));
    let [lowEquals, low, high, highEquals] = [start + 1, start + 1, end - 1, end - 1];
    for (;;) {
      for (; low <= high && order(low, start) <= 0; low++) if (order(low, start) === 0) swap(lowEquals++, low);
      for (; low <= high && order(high, start) >= 0; high--) if (order(high, start) === 0) swap(highEquals--, high);
      if (low > high) break;
      swap(low++, high--);
    }
    const [smaller, larger] = [low - lowEquals, highEquals - high];
    const left = Math.min(lowEquals - start, smaller);
    const right = Math.min(end - 1 - highEquals, larger);
    swap(start, low - left, left);
    swap(low, end - right, right);
    return [
      [start, start + smaller],
      [end - larger, end],
    ];
  }

  const parts: [number, number][] = [[0, items.length]];
  for (let part = parts.pop(); part; part = parts.pop()) {
    const [start, end] = part;
    if (end <= first || start > last) continue;
    if (end - start >= 7) parts.push(...partition(start, end));
    else
      for (let next = start + 1; next < end; next++)
        for (let at = next; at > start && order(at - 1, at) > 0; at--) swap(at, at - 1);
  }
}
