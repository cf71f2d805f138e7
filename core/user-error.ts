/** A place in a user's file. Lines and columns count from 1; columns are in UTF-16 units. */
export interface Location {
  file: string;
  line: number;
  column?: number;
}

/** A job that cannot be done for a reason that the user can fix. Front ends show it with no stack trace. */
export class UserError extends Error {
  override readonly name = 'UserError';

  constructor(
    message: string,
    readonly location?: Location,
  ) {
    super(message);
  }
}

/** By name, as each bundle has its own copy of the class. */
export function isUserError(error: unknown): error is UserError {
  return error instanceof Error && error.name === 'UserError';
}

/** What `action` returns, or nothing where it throws a `UserError`. */
export function unlessUserError<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch (error) {
    if (isUserError(error)) return undefined;
    throw error;
  }
}

/** `file:line: message`, or the message alone where it has no place. */
export function placedMessage(message: string, location?: Location): string {
  return location ? `${location.file}:${location.line}: ${message}` : message;
}
