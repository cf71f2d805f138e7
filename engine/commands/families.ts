import type { Family } from './handler';
import { SERVER_COMMANDS } from './server/families';

/** Every implemented command. */
export const HANDLERS: Family = {
  ...SERVER_COMMANDS,
};
