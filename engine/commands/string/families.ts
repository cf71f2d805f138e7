import type { Family } from '../handler';
import { COUNTER_COMMANDS } from './counters';
import { INCREX_COMMANDS } from './increx';
import { LCS_COMMANDS } from './lcs';
import { VALUE_COMMANDS } from './strings';

export const STRING_COMMANDS: Family = { ...VALUE_COMMANDS, ...COUNTER_COMMANDS, ...INCREX_COMMANDS, ...LCS_COMMANDS };
