import { Command, InvalidArgumentError, type ParseOptionsResult } from 'commander';
import { MAX_CLOCK_MS } from '../core/cases/case';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from '../runner/target';

export interface ServerOptions {
  url?: string;
  cacert?: string;
  cert?: string;
  key?: string;
}

export interface CallOptions extends ServerOptions {
  setup?: string;
  now?: number;
  dryRun?: boolean;
  trace?: boolean;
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
    .option('--key <FILE>', "the client certificate's private key");
}

export function withCallOptions(command: Command): Command {
  command
    .option('--setup <FILE>', 'commands to run first, one a line as typed in redis-cli')
    .option('--now <MS>', 'fix the clock, in Unix milliseconds', wholeNumber(0, MAX_CLOCK_MS));
  withServerOptions(command)
    .option('--dry-run', "with --url: run here, on a read-only view of the server's data")
    .option('--trace', 'show each redis.call, then the changed keys, on stderr');
  return withTimeout(command, 'the time limit').option('--json', 'print the reply as JSON');
}

export function withTimeout(command: Command, description: string): Command {
  return command.option('--timeout <MS>', description, wholeNumber(1, MAX_TIMEOUT_MS), DEFAULT_TIMEOUT_MS);
}

/**
 * A command that takes `KEY... , ARG...`. After the comma, a word is an option only if it is exactly one of the
 * command's long options, so that `-inf` and `--x` are arguments. After `--`, no word is an option.
 */
export class CallCommand extends Command {
  override parseOptions(words: string[]): ParseOptionsResult {
    const options: string[] = [];
    const operands: string[] = [];
    let afterComma = false;
    for (let at = 0; at < words.length; at++) {
      const word = words[at];
      if (word === '--') return super.parseOptions([...options, '--', ...operands, ...words.slice(at + 1)]);
      const known = this.options.find(({ long, required }) => long === (required ? word.split('=')[0] : word));
      if (known?.required && word === known.long) {
        if (++at === words.length) return super.parseOptions([word]);
        options.push(word, words[at]);
      } else if (known || word === '--help') {
        options.push(word);
      } else if (!afterComma && /^-\D/.test(word)) {
        return super.parseOptions([word]);
      } else {
        if (/^[-–—]+dry/i.test(word)) this.refuseMistypedDryRun(word, words);
        operands.push(word);
        afterComma ||= word === ',';
      }
    }
    return super.parseOptions([...options, '--', ...operands]);
  }

  /** Taken as an argument, it would turn a dry run into a real one. */
  private refuseMistypedDryRun(word: string, words: string[]): void {
    if (!words.some((other) => /^--url(=|$)/.test(other))) return;
    this.error(`error: did you mean --dry-run? To pass '${word}' to the script, put -- before it.`);
  }
}
