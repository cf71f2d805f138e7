import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { ReplyError } from '../../errors';
import type { Settings } from '../../settings';
import type { StreamId } from '../../values/stream/id';
import type { Trim } from '../../values/stream/log';
import type { StreamValue } from '../../values/stream/stream';
import { integerArgument } from '../numbers';
import { idArgument } from './ids';

/** What a deletion does about the groups: nothing, drop their pending entries, or spare what they still await. */
export type Policy = 'keepref' | 'delref' | 'acked';

export interface TrimOptions extends Partial<Trim> {
  policy?: Policy;
}

export const isPolicy = (word: string): word is Policy => word === 'keepref' || word === 'delref' || word === 'acked';

/** Applies the policy to the groups, and returns whether the entry may be deleted. */
export function releaseEntry(stream: StreamValue, id: StreamId, policy: Policy | undefined): boolean {
  if (policy === 'delref') for (const group of stream.groups.values()) group.release(id);
  return policy !== 'acked' || !stream.isAwaited(id);
}

function sizeArgument(bytes: Bytes, name: string): number {
  const size = integerArgument(bytes);
  if (size < 0) throw new ReplyError(`ERR The ${name} argument must be >= 0.`);
  return size;
}

/** Reads an option that XADD and XTRIM share, and returns how many words it took: 0 if it is none of them. */
export function readTrimOption(options: TrimOptions, argv: Bytes[], at: number, dialect: Dialect): number {
  const option = argv[at].toLowerCase();
  const left = argv.length - at - 1;
  if (isPolicy(option) && !options.policy && dialect.hasOption('xtrim', option)) {
    options.policy = option;
    return 1;
  }
  if (option === 'limit' && left >= 1) {
    options.limit = sizeArgument(argv[at + 1], 'LIMIT') || Infinity;
    return 2;
  }
  if ((option !== 'maxlen' && option !== 'minid') || left === 0) return 0;
  if (options.threshold) {
    throw new ReplyError('ERR syntax error, MAXLEN and MINID options at the same time are not compatible');
  }
  const marked = left >= 2 && (argv[at + 1] === '~' || argv[at + 1] === '=');
  const value = argv[at + (marked ? 2 : 1)];
  options.approximate = marked && argv[at + 1] === '~';
  options.threshold = option === 'maxlen' ? { maxLength: sizeArgument(value, 'MAXLEN') } : { minId: idArgument(value) };
  return marked ? 3 : 2;
}

export function checkTrimOptions({ threshold, approximate, limit }: TrimOptions, required: boolean): void {
  if (!threshold && limit !== undefined && limit < Infinity) {
    throw new ReplyError('ERR syntax error, LIMIT cannot be used without specifying a trimming strategy');
  }
  if (!threshold && required) throw new ReplyError('ERR syntax error, XTRIM must be called with a trimming strategy');
  if (limit !== undefined && !approximate) {
    throw new ReplyError('ERR syntax error, LIMIT cannot be used without the special ~ option');
  }
}

/** Returns how many entries went. */
export function trim(stream: StreamValue, options: TrimOptions, settings: Settings): number {
  const { threshold, approximate = false, policy = 'keepref' } = options;
  if (!threshold) return 0;
  const usualLimit = Math.min(100 * settings['stream-node-max-entries'] || 10_000, 1_000_000);
  const limit = options.limit ?? (approximate ? usualLimit : Infinity);
  const release = (id: StreamId): boolean => releaseEntry(stream, id, policy);
  return stream.log.trim({ threshold, approximate, limit }, policy === 'keepref' ? undefined : release);
}
