import type { CommanderError } from 'commander';
import { isUserError, placedMessage } from '../core/user-error';

/** Exit code: the job could not be done. */
export const CANNOT_DO = 2;

/** Messages quote the command line, where a URL with its password may stand in place of any word. */
export function writeError(message: string): void {
  process.stderr.write(`${message.trimEnd().replace(/:\/\/[^\n]*@/g, '://***@')}\n`);
}

/** Shows why a subcommand threw, and gives its exit code. */
export function reportFailure(error: Error): number {
  // Commander has already written its help, version or message. Its class stays out of the subcommands' bundles.
  const { code, exitCode } = error as Partial<CommanderError>;
  if (`${code}`.startsWith('commander.')) return exitCode === 0 ? 0 : CANNOT_DO;
  if (!isUserError(error)) writeError(`redis-lua: internal error: ${error.stack ?? error}`);
  else writeError(error.location ? placedMessage(error.message, error.location) : `redis-lua: ${error.message}`);
  return CANNOT_DO;
}

/** A reader that stops early, such as `head`, is no failure. A full disk is, but the job still ends in order. */
export function watchOutput(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code === 'EPIPE' || process.exitCode === CANNOT_DO) return;
    writeError(`redis-lua: cannot write the output: ${error.message}`);
    process.exitCode = CANNOT_DO;
  });
}
