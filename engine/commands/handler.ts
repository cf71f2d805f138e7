import type { Bytes } from '../../core/bytes';
import type { Reply } from '../../core/reply';
import type { Connection } from '../connection';

/**
 * Runs one command. `argv[0]` is its name as typed, and the catalog's arity has been checked. It throws a
 * `ReplyError` to answer with an error.
 */
export type Handler = (argv: Bytes[], connection: Connection) => Reply;

/** Handlers by catalog name: `get`, `xgroup|create`. */
export type Family = Record<string, Handler>;
