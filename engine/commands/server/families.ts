import type { Family } from '../handler';
import { CLIENT_COMMANDS } from './client';
import { CLIENT_LIST_COMMANDS } from './client-list';
import { CONFIG_COMMANDS } from './config';
import { CONNECTION_COMMANDS } from './connection';
import { DATABASE_COMMANDS } from './databases';
import { INFO_COMMANDS } from './info';
import { INTROSPECTION_COMMANDS } from './introspection';
import { KILL_COMMANDS } from './kill';
import { PUBSUB_COMMANDS } from './pubsub';
import { STANDALONE_COMMANDS } from './standalone';
import { TRANSACTION_COMMANDS } from './transaction';

/** The commands that are about connections and the server, and not about one type of key. */
export const SERVER_COMMANDS: Family = {
  ...INTROSPECTION_COMMANDS,
  ...CLIENT_COMMANDS,
  ...CLIENT_LIST_COMMANDS,
  ...CONFIG_COMMANDS,
  ...CONNECTION_COMMANDS,
  ...DATABASE_COMMANDS,
  ...INFO_COMMANDS,
  ...KILL_COMMANDS,
  ...PUBSUB_COMMANDS,
  ...STANDALONE_COMMANDS,
  ...TRANSACTION_COMMANDS,
};
