import type { Family } from '../handler';
import { SET_ALGEBRA_COMMANDS } from './algebra';
import { MEMBER_COMMANDS } from './members';

export const SET_COMMANDS: Family = { ...MEMBER_COMMANDS, ...SET_ALGEBRA_COMMANDS };
