import type { Bytes } from '../core/bytes';

/** Thrown by a handler to answer with an error. Not an Error, as a stack trace costs more than most commands. */
export class ReplyError {
  /** `text` starts with the error's code, such as `ERR`. */
  constructor(readonly text: Bytes) {}
}

/** An error of this engine alone, where a server would do the work. */
export class Unsupported extends ReplyError {}

export const SYNTAX_ERROR = new ReplyError('ERR syntax error');
export const WRONG_TYPE = new ReplyError('WRONGTYPE Operation against a key holding the wrong kind of value');
export const NO_SUCH_KEY = new ReplyError('ERR no such key');

export function wrongArity(commandName: string): ReplyError {
  return new ReplyError(`ERR wrong number of arguments for '${commandName}' command`);
}

export function notImplemented(what: string): ReplyError {
  return new Unsupported(`ERR ${what} is not implemented by the embedded engine`);
}

/** Gives nothing where the action answers with an error. */
export function unlessRefused<T>(action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (error instanceof ReplyError) return undefined;
    throw error;
  }
}

export function badSubcommand([container, name]: Bytes[]): ReplyError {
  return new ReplyError(
    `ERR unknown subcommand or wrong number of arguments for '${name}'. Try ${container.toUpperCase()} HELP.`,
  );
}
