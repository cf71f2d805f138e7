import type { Family } from '../handler';
import { BITFIELD } from './bitfield';
import { BITOP } from './bitop';
import { BITS } from './bits';

export const BITMAP_COMMANDS: Family = {
  ...BITFIELD,
  ...BITOP,
  ...BITS,
};
