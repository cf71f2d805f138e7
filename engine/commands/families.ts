import { EVAL_COMMANDS } from '../scripting/eval-commands';
import { FUNCTION_COMMANDS } from '../scripting/function-commands';
import { ARRAY_ITEMS } from './array/items';
import { ARRAY_SEARCHES } from './array/search';
import { BITFIELD } from './bitmap/bitfield';
import { BITOP } from './bitmap/bitop';
import { BITS } from './bitmap/bits';
import { DUMP_COMMANDS } from './generic/dump';
import { KEY_EXPIRY_COMMANDS } from './generic/expiry';
import { KEY_COMMANDS } from './generic/keys';
import { SORT_COMMANDS } from './generic/sort';
import { GEO_POINTS } from './geo/points';
import { GEO_SEARCHES } from './geo/search';
import type { Family } from './handler';
import { HASH_EXPIRY_COMMANDS } from './hash/expiry';
import { FIELD_COMMANDS } from './hash/fields';
import { HYPERLOGLOG } from './hyperloglog/hyperloglog';
import { JSON_ARRAYS } from './json/arrays';
import { JSON_READING } from './json/reading';
import { JSON_SCALARS } from './json/scalars';
import { JSON_WRITING } from './json/writing';
import { ELEMENT_COMMANDS } from './list/elements';
import { LIST_POP_COMMANDS } from './list/pops';
import { CLIENT_COMMANDS } from './server/client';
import { CLIENT_LIST_COMMANDS } from './server/client-list';
import { CLUSTER_COMMANDS } from './server/cluster';
import { CONFIG_COMMANDS } from './server/config';
import { CONNECTION_COMMANDS } from './server/connection';
import { DATABASE_COMMANDS } from './server/databases';
import { INFO_COMMANDS } from './server/info';
import { INTROSPECTION_COMMANDS } from './server/introspection';

import { PUBSUB_COMMANDS } from './server/pubsub';
import { STANDALONE_COMMANDS } from './server/standalone';
import { TRANSACTION_COMMANDS } from './server/transaction';
import { SET_ALGEBRA_COMMANDS } from './set/algebra';
import { MEMBER_COMMANDS } from './set/members';
import { SORTED_SET_COMBINATIONS } from './sorted-set/combine';
import { SORTED_SET_MEMBERS } from './sorted-set/members';
import { SORTED_SET_POPS } from './sorted-set/pops';
import { SORTED_SET_RANGES } from './sorted-set/ranges';
import { STREAM_ADDING } from './stream/adding';
import { STREAM_CLAIMING } from './stream/claiming';
import { STREAM_DELETING } from './stream/deleting';
import { STREAM_GROUPS } from './stream/groups';
import { STREAM_INFO } from './stream/info';
import { STREAM_PENDING } from './stream/pending';
import { STREAM_RANGES } from './stream/ranges';
import { STREAM_READING } from './stream/reading';
import { COUNTER_COMMANDS } from './string/counters';
import { INCREX_COMMANDS } from './string/increx';
import { LCS_COMMANDS } from './string/lcs';
import { VALUE_COMMANDS } from './string/strings';

/** Every implemented command. Spreading so many into a literal would make V8 a new shape for each. */
export const HANDLERS: Family = Object.assign(
  Object.create(null),
  EVAL_COMMANDS,
  FUNCTION_COMMANDS,
  INTROSPECTION_COMMANDS,
  CLIENT_COMMANDS,
  CLIENT_LIST_COMMANDS,
  CONFIG_COMMANDS,
  CONNECTION_COMMANDS,
  DATABASE_COMMANDS,
  INFO_COMMANDS,
  PUBSUB_COMMANDS,
  STANDALONE_COMMANDS,
  CLUSTER_COMMANDS,
  TRANSACTION_COMMANDS,
  VALUE_COMMANDS,
  COUNTER_COMMANDS,
  INCREX_COMMANDS,
  LCS_COMMANDS,
  KEY_COMMANDS,
  KEY_EXPIRY_COMMANDS,
  SORT_COMMANDS,
  DUMP_COMMANDS,
  FIELD_COMMANDS,
  HASH_EXPIRY_COMMANDS,
  ELEMENT_COMMANDS,
  LIST_POP_COMMANDS,
  MEMBER_COMMANDS,
  SET_ALGEBRA_COMMANDS,
  SORTED_SET_COMBINATIONS,
  SORTED_SET_MEMBERS,
  SORTED_SET_POPS,
  SORTED_SET_RANGES,
  GEO_POINTS,
  GEO_SEARCHES,
  BITFIELD,
  BITOP,
  BITS,
  HYPERLOGLOG,
  STREAM_ADDING,
  STREAM_CLAIMING,
  STREAM_DELETING,
  STREAM_GROUPS,
  STREAM_INFO,
  STREAM_PENDING,
  STREAM_RANGES,
  STREAM_READING,
  ARRAY_ITEMS,
  ARRAY_SEARCHES,
  JSON_READING,
  JSON_WRITING,
  JSON_SCALARS,
  JSON_ARRAYS,
);
