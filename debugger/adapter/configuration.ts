import { statSync } from 'node:fs';
import path from 'node:path';
import { type Bytes, toBytes } from '../../core/bytes';
import { MAX_CLOCK_MS } from '../../core/cases/case';
import type { ReadText } from '../../core/script/source';
import { UserError } from '../../core/user-error';
import type { ServerAddress } from '../../runner/live/server-address';
import { parseSetupLine, readSetupFile } from '../../runner/setup';
import type { SetupCommand } from '../../runner/target';
import type { ChosenRun } from '../runtime/launched';
import { fileFromClient } from './client-format';

/** What the program that holds the adapter adds to it. */
export interface Environment {
  /** Unsaved text. */
  read?: ReadText;
  /** A saved server, with its password. That keeps the password out of the launch configuration. */
  savedServer?(name: string): Promise<ServerAddress>;
  /** Throws a `UserError` where no live server may be contacted. */
  checkLiveAllowed?(): void;
  /** For a `url` that has none. */
  password?: string;
  /** The run that the user chose in the editor, in place of `program` and its inputs. */
  chosenRun?(): Promise<ChosenRun>;
}

/** The fields that editors keep for themselves. Those that start with two underscores are theirs too. */
const EDITOR_FIELDS = new Set(
  `type request name presentation internalConsoleOptions preLaunchTask postDebugTask serverReadyAction debugServer
  suppressMultipleSessionWarning windows linux osx chosen testId label adapter`.split(/\s+/),
);

/** A launch or attach configuration. Each reader gives nothing for a missing field, and refuses a wrong one by name. */
export class Configuration {
  readonly cwd: string;
  readonly stops: { stopOnEntry: boolean; noDebug: boolean };
  private readonly unread: Set<string>;

  constructor(private readonly fields: Record<string, unknown>) {
    this.unread = new Set(Object.keys(fields));
    this.stops = { stopOnEntry: this.flag('stopOnEntry'), noDebug: this.flag('noDebug') };
    this.cwd = path.resolve(fileFromClient(this.text('cwd') ?? ''));
    if (!statSync(this.cwd, { throwIfNoEntry: false })?.isDirectory()) {
      throw new UserError(`"cwd" is not a folder: ${this.cwd}`);
    }
  }

  /** An empty list or string, as a template leaves it, counts as missing. */
  has(name: string): boolean {
    const value = this.field(name) ?? '';
    return Array.isArray(value) ? value.length > 0 : value !== '';
  }

  text(name: string): string | undefined {
    const value = this.field(name);
    if (value === undefined || typeof value === 'string') return value || undefined;
    throw wrong(name, 'a string');
  }

  flag(name: string): boolean {
    const value = this.field(name) ?? false;
    if (typeof value === 'boolean') return value;
    throw wrong(name, 'true or false');
  }

  /** Digits in a string count too, as an editor's variables and prompts give only strings. */
  wholeNumber(name: string, min: number, max: number): number | undefined {
    const value = this.field(name);
    if (value === undefined) return undefined;
    const number = typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value;
    if (typeof number === 'number' && Number.isInteger(number) && number >= min && number <= max) return number;
    throw wrong(name, `a whole number from ${min} to ${max}`);
  }

  list(name: string): string[] | undefined {
    const value = this.field(name);
    if (value === undefined) return undefined;
    if (!Array.isArray(value)) throw wrong(name, 'a list of strings');
    return value.map((item) => {
      if (typeof item === 'string') return item;
      if (typeof item !== 'number') throw wrong(name, 'a list of strings');
      if (Math.abs(item) <= Number.MAX_SAFE_INTEGER) return `${item}`;
      throw new UserError(`"${name}" holds a number that has lost digits: put it in quotes`);
    });
  }

  words(name: string): Bytes[] | undefined {
    return this.list(name)?.map(toBytes);
  }

  file(name: string): string | undefined {
    const file = this.text(name);
    return file && path.resolve(this.cwd, fileFromClient(file));
  }

  get now(): number | undefined {
    return this.wholeNumber('now', 0, MAX_CLOCK_MS);
  }

  get setup(): SetupCommand[] | undefined {
    const value = this.field('setup');
    if (typeof value === 'string') return value ? readSetupFile(path.resolve(this.cwd, value)) : undefined;
    if (value !== undefined && !Array.isArray(value)) throw wrong('setup', 'a list of commands, or the name of a file');
    return this.list('setup')?.flatMap((line, at) => parseSetupLine(line, { file: 'setup', line: at + 1 }) ?? []);
  }

  /** A field that nothing has read would be ignored. `kind` is such as `an attach`. */
  refuseUnread(kind: string): void {
    for (const name of [...this.unread]) {
      if (EDITOR_FIELDS.has(name) || name.startsWith('__') || !this.has(name)) continue;
      throw new UserError(`"${name}" has no effect in ${kind}: remove it from the debug configuration`);
    }
  }

  private field(name: string): unknown {
    this.unread.delete(name);
    return this.fields[name] ?? undefined;
  }
}

function wrong(name: string, expected: string): UserError {
  return new UserError(`"${name}" in the debug configuration must be ${expected}`);
}
