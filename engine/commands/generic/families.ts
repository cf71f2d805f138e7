import type { Family } from '../handler';
import { KEY_EXPIRY_COMMANDS } from './expiry';
import { KEY_COMMANDS } from './keys';
import { SORT_COMMANDS } from './sort';

export const GENERIC_COMMANDS: Family = { ...KEY_COMMANDS, ...KEY_EXPIRY_COMMANDS, ...SORT_COMMANDS };
