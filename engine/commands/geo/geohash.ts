export interface Point {
  longitude: number;
  latitude: number;
}

/** A square of the grid that has 2^`step` columns (`x`) and rows (`y`). */
export interface Cell {
  x: number;
  y: number;
  step: number;
}

/** A score holds this many bits of each coordinate. */
export const FINEST_STEP = 26;
/** The edge of the Web Mercator projection. */
export const MAX_LATITUDE = 85.05112878;

const ALPHABET = '0123456789bcdefghjkmnpqrstuvwxyz';

export function cellOf({ longitude, latitude }: Point, step: number, maxLatitude: number = MAX_LATITUDE): Cell {
  const x = Math.floor(((longitude + 180) / 360) * 2 ** step);
  const y = Math.floor(((latitude + maxLatitude) / (2 * maxLatitude)) * 2 ** step);
  return { x, y, step };
}

/** A cell's south-west corner, or with `offset` 1 its north-east one. */
export function cornerOf({ x, y, step }: Cell, offset: 0 | 1): Point {
  return {
    longitude: -180 + (((x + offset) >>> 0) / 2 ** step) * 360,
    latitude: -MAX_LATITUDE + (((y + offset) >>> 0) / 2 ** step) * (2 * MAX_LATITUDE),
  };
}

/** Moves each of the low 16 bits to twice its position. */
function spread(bits: number): number {
  let wide = bits & 0xffff;
  wide = (wide | (wide << 8)) & 0x00ff00ff;
  wide = (wide | (wide << 4)) & 0x0f0f0f0f;
  wide = (wide | (wide << 2)) & 0x33333333;
  return (wide | (wide << 1)) & 0x55555555;
}

/** The inverse of `spread`. */
function gather(bits: number): number {
  let narrow = bits & 0x55555555;
  narrow = (narrow | (narrow >> 1)) & 0x33333333;
  narrow = (narrow | (narrow >> 2)) & 0x0f0f0f0f;
  narrow = (narrow | (narrow >> 4)) & 0x00ff00ff;
  return (narrow | (narrow >> 8)) & 0xffff;
}

/** The cell's number on the Z-order curve: the bits of its column and row in turn. */
export function hashOf({ x, y }: Cell): number {
  return (2 * spread(x >> 16) + spread(y >> 16)) * 2 ** 32 + (2 * spread(x) + spread(y));
}

/** The middle of the cell that a score names. Any score will do, converted to 64 bits as on x86-64. */
export function pointOf(score: number): Point {
  const bits = score >= 2 ** 64 ? 0 : Math.trunc(Math.max(score, -(2 ** 63)));
  const high = Math.floor(bits / 2 ** 32) | 0;
  const low = bits | 0;
  const cell = {
    x: gather(high >> 1) * 2 ** 16 + gather(low >> 1),
    y: gather(high) * 2 ** 16 + gather(low),
    step: FINEST_STEP,
  };
  const from = cornerOf(cell, 0);
  const to = cornerOf(cell, 1);
  return {
    longitude: Math.min((from.longitude + to.longitude) / 2, 180),
    latitude: Math.min((from.latitude + to.latitude) / 2, MAX_LATITUDE),
  };
}

/** The standard geohash, whose latitudes run to the poles. There are bits for ten of its eleven characters. */
export function geohashText(point: Point): string {
  const { x, y } = cellOf(point, FINEST_STEP, 90);
  const hash = hashOf({ x: x % 2 ** FINEST_STEP, y, step: FINEST_STEP });
  const characters = Array.from({ length: 10 }, (_, at) => ALPHABET[Math.floor(hash / 2 ** (47 - 5 * at)) % 32]);
  return `${characters.join('')}0`;
}
