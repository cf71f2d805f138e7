import type { Family } from '../handler';
import { SORTED_SET_COMBINATIONS } from './combine';
import { SORTED_SET_MEMBERS } from './members';
import { SORTED_SET_POPS } from './pops';
import { SORTED_SET_RANGES } from './ranges';

export const SORTED_SET_COMMANDS: Family = {
  ...SORTED_SET_COMBINATIONS,
  ...SORTED_SET_MEMBERS,
  ...SORTED_SET_POPS,
  ...SORTED_SET_RANGES,
};
