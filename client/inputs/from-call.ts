// Inputs that come from a host program's call of a script.
import type { CallValues } from '../../server/protocol';
import { type Inputs, NO_INPUTS } from './inputs';

/** The call's literal values. For each other input, what the user gave last. */
export function inputsFromCall(call: CallValues, last: Inputs = NO_INPUTS): Inputs {
  const merge = (table: 'keys' | 'args'): string[] => [
    ...call[table].map((value, at) => (value === null ? (last[table][at] ?? '') : spelt(value, last))),
    ...(call.hasMore ? last[table].slice(call[table].length) : []),
  ];
  return { keys: merge('keys'), args: merge('args'), setup: last.setup, quoted: last.quoted };
}

/** Where the form reads quotes, a value that starts with one needs quotes of its own. */
function spelt(value: string, { quoted }: Inputs): string {
  return quoted && /^["']/.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value;
}

export function isAllLiteral({ keys, args, hasMore }: CallValues): boolean {
  return !hasMore && ![...keys, ...args].includes(null);
}

/** The id of the first field of the form that the call does not fill. */
export function firstUnknown(call: CallValues): string | undefined {
  const table = (['keys', 'args'] as const).find((name) => call[name].includes(null));
  return table && `${table}-${call[table].indexOf(null)}`;
}
