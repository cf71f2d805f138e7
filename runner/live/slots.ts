import type { Bytes } from '../../core/bytes';
import { SLOT_COUNT, slotOf } from '../../core/key-slot';
import { formatWord } from '../../core/quoting';
import { isError, type Reply } from '../../core/reply';
import { UserError } from '../../core/user-error';
import type { Endpoint } from './server-address';

/** The hash slot that all the keys share, if there are any. */
export function commonSlot(keys: readonly Bytes[]): number | undefined {
  const slots = keys.map(slotOf);
  const other = slots.findIndex((slot) => slot !== slots[0]);
  if (other < 0) return slots[0];
  throw new UserError(
    `on a cluster, all keys of a call must be in one hash slot, but ${formatWord(keys[0])} is in slot ${slots[0]} ` +
      `and ${formatWord(keys[other])} in slot ${slots[other]} (CROSSSLOT). Nothing was sent. ` +
      'Give the keys the same hash tag, as in {user:1}:name and {user:1}:cart',
  );
}

/** Each slot's primary, from the reply that `asked` gave to CLUSTER SLOTS. */
export function readSlotOwners(ranges: Reply[], asked: Endpoint): Endpoint[] {
  const owners = new Array<Endpoint>(SLOT_COUNT);
  for (const [first, last, [host, port]] of ranges as [number, number, [Bytes | null, number]][]) {
    owners.fill(announced(host, port, asked), first, last + 1);
  }
  return owners;
}

export interface Redirect {
  /** MOVED, and not ASK, which holds for one command while a slot migrates. */
  lasting: boolean;
  to: Endpoint;
}

export function readRedirect(reply: Reply, asked: Endpoint): Redirect | undefined {
  const match = isError(reply) && /^(MOVED|ASK) \d+ (\S*):(\d+)$/.exec(reply.text);
  return match ? { lasting: match[1] === 'MOVED', to: announced(match[2], Number(match[3]), asked) } : undefined;
}

/** A node that announces no host is on the one that was asked. */
function announced(host: Bytes | null, port: number, asked: Endpoint): Endpoint {
  return { host: host && host !== '?' ? host : 'host' in asked ? asked.host : 'localhost', port };
}
