// The JSON module stores an array of like numbers in the narrowest type that holds them. That shows in replies: such
// numbers are printed with the digits of that type, and arithmetic on one of them is rounded to it.
import type { Json } from './tree';

export type FloatType = 'F16' | 'BF16' | 'F32' | 'F64';
export type ItemType = FloatType | 'integer' | 'mixed';

const FLOAT_TYPES: FloatType[] = ['F16', 'BF16', 'F32', 'F64'];

const HALF_FLOATS = {
  F16: { fractionBits: 10, lowestExponent: -14, limit: 2 ** 16 },
  BF16: { fractionBits: 7, lowestExponent: -126, limit: 2 ** 128 },
};

/** The nearest number of that type, or an infinity. */
export function roundToType(value: number, type: FloatType): number {
  if (type === 'F64' || value === 0) return value;
  if (type === 'F32') return Math.fround(value);
  const { fractionBits, lowestExponent, limit } = HALF_FLOATS[type];
  const size = Math.abs(value);
  const step = 2 ** (Math.max(Math.floor(Math.log2(size)), lowestExponent) - fractionBits);
  // Adding 2^52 leaves no room for a fraction, so the processor rounds it, with ties to even.
  const rounded = (size / step + 2 ** 52 - 2 ** 52) * step;
  return Math.sign(value) * (rounded < limit ? rounded : Infinity);
}

export function isFloatType(type: ItemType): type is FloatType {
  return type !== 'integer' && type !== 'mixed';
}

function narrowestType(item: Json): ItemType {
  if (typeof item === 'bigint') return 'integer';
  if (typeof item !== 'number') return 'mixed';
  return FLOAT_TYPES.find((type) => roundToType(item, type) === item) ?? 'F64';
}

export class JsonArray {
  constructor(
    public items: Json[] = [],
    public itemType: ItemType = 'mixed',
  ) {}

  push(item: Json): void {
    this.widenFor(item, this.items.length);
    this.items.push(item);
  }

  insert(index: number, items: Json[]): void {
    const tail = this.items.splice(index);
    for (const item of items) {
      this.widenFor(item, this.items.length + tail.length);
      this.items.push(item);
    }
    for (const item of tail) this.items.push(item);
  }

  set(index: number, item: Json): void {
    if (this.itemType !== 'mixed') this.widenFor(item, this.items.length - 1);
    this.items[index] = item;
  }

  private widenFor(item: Json, otherItems: number): void {
    const current = this.itemType;
    if (otherItems > 0 && current === 'mixed') return;
    if (otherItems > 0 && isFloatType(current) && typeof item === 'number' && roundToType(item, current) === item)
      return;
    const needed = narrowestType(item);
    if (otherItems === 0 || needed === current) this.itemType = needed;
    else if (isFloatType(current) && isFloatType(needed)) this.itemType = needed === 'F64' ? 'F64' : 'F32';
    else this.itemType = 'mixed';
  }
}
