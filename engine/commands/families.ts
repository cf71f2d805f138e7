import { EVAL_COMMANDS } from '../scripting/eval-commands';
import { FUNCTION_COMMANDS } from '../scripting/function-commands';
import { BITMAP_COMMANDS } from './bitmap/families';
import { GENERIC_COMMANDS } from './generic/families';
import { GEO_COMMANDS } from './geo/families';
import type { Family } from './handler';
import { HASH_COMMANDS } from './hash/families';
import { HYPERLOGLOG } from './hyperloglog/hyperloglog';
import { LIST_COMMANDS } from './list/families';
import { SERVER_COMMANDS } from './server/families';
import { SET_COMMANDS } from './set/families';
import { SORTED_SET_COMMANDS } from './sorted-set/families';
import { STREAM_COMMANDS } from './stream/families';
import { STRING_COMMANDS } from './string/families';

/** Every implemented command. */
export const HANDLERS: Family = {
  ...EVAL_COMMANDS,
  ...FUNCTION_COMMANDS,
  ...SERVER_COMMANDS,
  ...STRING_COMMANDS,
  ...GENERIC_COMMANDS,
  ...HASH_COMMANDS,
  ...LIST_COMMANDS,
  ...SET_COMMANDS,
  ...SORTED_SET_COMMANDS,
  ...GEO_COMMANDS,
  ...BITMAP_COMMANDS,
  ...HYPERLOGLOG,
  ...STREAM_COMMANDS,
};
