import { EVAL_COMMANDS } from '../scripting/eval-commands';
import { FUNCTION_COMMANDS } from '../scripting/function-commands';
import { BITMAP_COMMANDS } from './bitmap/families';
import { GEO_COMMANDS } from './geo/families';
import type { Family } from './handler';
import { HYPERLOGLOG } from './hyperloglog/hyperloglog';
import { SERVER_COMMANDS } from './server/families';
import { SORTED_SET_COMMANDS } from './sorted-set/families';
import { STREAM_COMMANDS } from './stream/families';

/** Every implemented command. */
export const HANDLERS: Family = {
  ...EVAL_COMMANDS,
  ...FUNCTION_COMMANDS,
  ...SERVER_COMMANDS,
  ...SORTED_SET_COMMANDS,
  ...GEO_COMMANDS,
  ...BITMAP_COMMANDS,
  ...HYPERLOGLOG,
  ...STREAM_COMMANDS,
};
