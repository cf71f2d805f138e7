import { EVAL_COMMANDS } from '../scripting/eval-commands';
import { FUNCTION_COMMANDS } from '../scripting/function-commands';
import type { Family } from './handler';
import { SERVER_COMMANDS } from './server/families';

/** Every implemented command. */
export const HANDLERS: Family = {
  ...EVAL_COMMANDS,
  ...FUNCTION_COMMANDS,
  ...SERVER_COMMANDS,
};
