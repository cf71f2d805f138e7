import type { Family } from '../handler';
import { ELEMENT_COMMANDS } from './elements';
import { LIST_POP_COMMANDS } from './pops';

export const LIST_COMMANDS: Family = { ...ELEMENT_COMMANDS, ...LIST_POP_COMMANDS };
