// Numbers of about 106 bits, each the sum of two doubles (Dekker, 1971). `high` is the nearest double.
export interface Wide {
  high: number;
  low: number;
}

export function wide(high: number, low = 0): Wide {
  const sum = high + low;
  return { high: sum, low: low - (sum - high) };
}

export function negate({ high, low }: Wide): Wide {
  return { high: -high, low: -low };
}

export function add(a: Wide, b: Wide): Wide {
  const sum = a.high + b.high;
  const share = sum - a.high;
  return wide(sum, a.high - (sum - share) + (b.high - share) + a.low + b.low);
}

/** The upper 26 bits. The product of two such halves is exact. */
export function upperHalf(x: number): number {
  const spread = x * (2 ** 27 + 1);
  return spread - (spread - x);
}

/** What rounding has taken from `product`, which is `a * b`. */
export function productError(a: number, b: number, product: number): number {
  const aUpper = upperHalf(a);
  const bUpper = upperHalf(b);
  const aLower = a - aUpper;
  const bLower = b - bUpper;
  return aUpper * bUpper - product + aUpper * bLower + aLower * bUpper + aLower * bLower;
}

export function multiply(a: Wide, b: Wide): Wide {
  const product = a.high * b.high;
  return wide(product, productError(a.high, b.high, product) + a.high * b.low + a.low * b.high);
}

export function divide(a: Wide, b: Wide): Wide {
  const quotient = a.high / b.high;
  return wide(quotient, add(a, multiply(b, wide(-quotient))).high / b.high);
}
