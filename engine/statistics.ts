import type { Bytes } from '../core/bytes';
import type { Command } from '../core/catalog/catalog';

interface Tally {
  calls: number;
  rejected: number;
  failed: number;
}

/** Scripts can make up error codes without end. Redis also stops at this many. */
const MAX_ERROR_CODES = 128;

/** The counts that INFO reports. */
export class Statistics {
  readonly commands = new Map<Command, Tally>();
  readonly errors = new Map<Bytes, number>();
  expiredKeys = 0;
  expiredFields = 0;
  evictedKeys = 0;

  of(command: Command): Tally {
    let tally = this.commands.get(command);
    if (!tally) {
      tally = { calls: 0, rejected: 0, failed: 0 };
      this.commands.set(command, tally);
    }
    return tally;
  }

  countError(text: Bytes): void {
    const code = /^[^ ]{0,31}(?= )/.exec(text)?.[0] ?? 'ERR';
    const count = this.errors.get(code);
    if (count || this.errors.size < MAX_ERROR_CODES) this.errors.set(code, (count ?? 0) + 1);
  }

  reset(): void {
    this.commands.clear();
    this.errors.clear();
    this.expiredKeys = 0;
    this.expiredFields = 0;
    this.evictedKeys = 0;
  }
}
