import type { Bytes } from '../../../core/bytes';
import { type ItemType, roundToType } from './array';
import { isArray, isObject, type Json } from './tree';

/** JSON.GET's INDENT, NEWLINE and SPACE. */
export interface Spacing {
  indent: Bytes;
  newline: Bytes;
  space: Bytes;
}

export const COMPACT: Spacing = { indent: '', newline: '', space: '' };

export function formatJson(value: Json, spacing: Spacing = COMPACT, depth = 0, itemType: ItemType = 'mixed'): Bytes {
  if (typeof value === 'number') return formatFloat(value, itemType);
  // Each character is a byte, so this escapes what the module escapes, and leaves UTF-8 alone.
  if (typeof value === 'string') return JSON.stringify(value);
  if (!isArray(value) && !isObject(value)) return String(value);
  const parts = isArray(value)
    ? value.items.map((item) => formatJson(item, spacing, depth + 1, value.itemType))
    : value.values.map(
        (member, at) => `${JSON.stringify(value.keys[at])}:${spacing.space}${formatJson(member, spacing, depth + 1)}`,
      );
  const [open, close] = isArray(value) ? '[]' : '{}';
  if (parts.length === 0) return open + close;
  const outer = spacing.newline + spacing.indent.repeat(depth);
  const inner = outer + spacing.indent;
  return open + inner + parts.join(`,${inner}`) + outer + close;
}

/** The fewest digits that give the same number of that type. The module prints a whole half float in full. */
function shorten(value: number, type: ItemType): number {
  if (type !== 'F32' && ((type !== 'F16' && type !== 'BF16') || Number.isInteger(value))) return value;
  for (let digits = 1; digits <= 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (roundToType(short, type) === value) return short;
  }
  return value;
}

/** Always with a point or an exponent: `1.0`, `0.001`, `1e16`, `1.5e-7`. */
function formatFloat(value: number, type: ItemType): Bytes {
  if (value === 0) return Object.is(value, -0) ? '-0.0' : '0.0';
  const short = shorten(value, type);
  const [digits, exponent] = short.toExponential().split('e');
  const [lowest, highest] = type === 'F32' ? [-6, 12] : [-5, 15];
  if (Number(exponent) < lowest || Number(exponent) > highest) return `${digits}e${Number(exponent)}`;
  return Number.isInteger(short) ? `${short}.0` : `${short}`;
}
