import { type Command, InvalidArgumentError } from 'commander';
import { MAX_CLOCK_MS } from '../core/cases/case';
import { checkTarget, type ServerKind } from '../core/dialect/releases';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from '../runner/target';

export interface ServerOptions {
  url?: string;
  cacert?: string;
  cert?: string;
  key?: string;
  sni?: string;
  insecure?: boolean;
}

export interface CallOptions extends ServerOptions, ServerKind {
  setup?: string;
  now?: number;
  dryRun?: boolean;
  replace?: boolean;
  trace?: boolean;
  profile?: boolean;
  profileFile?: string;
  timeout: number;
  json?: boolean;
}

/** A parser for an option's value. */
export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from ${min} to ${max}.`);
  };
}

export function withServerOptions(command: Command): Command {
  return command
    .option('--url <URL>', 'a live server: redis://, rediss://, unix:// or redis+sentinel://HOST:PORT/MASTER')
    .option('--cacert <FILE>', "the authority that signed the server's certificate")
    .option('--cert <FILE>', 'a client certificate')
    .option('--key <FILE>', "the client certificate's private key")
    .option('--sni <NAME>', "the name on the server's certificate, where the URL names a tunnel")
    .option('--insecure', "do not verify the server's certificate");
}

export function withCallOptions(command: Command): Command {
  command
    .option('--arg <VALUE>', 'one argument, whatever it looks like; repeat it in place of the comma')
    .option('--setup <FILE>', 'commands to run first, one a line as typed in redis-cli')
    .option('--now <MS>', 'fix the clock, in Unix milliseconds', wholeNumber(0, MAX_CLOCK_MS));
  withReplace(withServerOptions(withServerKind(command)))
    .option('--dry-run', "with --url: run here, on a read-only view of the server's data")
    .option('--trace', 'show each redis.call, then the changed keys, on stderr')
    .option('--profile', "show an estimate of Redis's time for each line and function, on stderr")
    .option('--profile-file <FILE>', 'write that estimate as a .cpuprofile, for a flame graph');
  return withTimeout(command, 'the time limit').option('--json', 'print the reply as JSON');
}

export function withServerKind(command: Command): Command {
  return command
    .option('--target <T>', "the server's version, such as redis-7.2 or valkey-9, in place of the project's", (text) =>
      checkTarget(text),
    )
    .option('--cluster', 'apply the rules of a cluster');
}

export function withReplace(command: Command): Command {
  return command.option('--replace', "allow a library to drop functions that the server's copy has");
}

export function withTimeout(command: Command, description: string): Command {
  return command.option('--timeout <MS>', description, wholeNumber(1, MAX_TIMEOUT_MS), DEFAULT_TIMEOUT_MS);
}
