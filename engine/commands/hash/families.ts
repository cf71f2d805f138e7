import type { Family } from '../handler';
import { HASH_EXPIRY_COMMANDS } from './expiry';
import { FIELD_COMMANDS } from './fields';

export const HASH_COMMANDS: Family = { ...FIELD_COMMANDS, ...HASH_EXPIRY_COMMANDS };
