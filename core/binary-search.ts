/** The length of the leading run of a sorted array that passes the test. */
export function leadingRun<T>(items: ArrayLike<T>, test: (item: T) => boolean): number {
  let low = 0;
  for (let high = items.length; low < high; ) {
    const middle = (low + high) >> 1;
    if (test(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The index of the last item of that run. It is 0 where no item passes. */
export function lastPassing<T>(items: ArrayLike<T>, test: (item: T) => boolean): number {
  return Math.max(leadingRun(items, test) - 1, 0);
}
