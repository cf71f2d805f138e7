// The keys and arguments that were typed on the command line.
import { type Bytes, toBytes, toText } from '../core/bytes';
import { count } from '../core/display';
import { inferSignature } from '../core/script/signature';
import { UserError } from '../core/user-error';
import type { RunRequest } from '../runner/target';

export const COMMA_ADVICE =
  "A comma with a space on each side goes before the arguments. PowerShell needs it in quotes, as in: key ',' arg. " +
  'Or give each argument with --arg';

/** The first lone comma separates the keys from the arguments. */
export function splitInputs(inputs: string[]): { keys: Bytes[]; args: Bytes[] } {
  // Node has already replaced such bytes, so the script would get another key than the one that was typed.
  if (inputs.some((word) => word.includes('\ufffd'))) {
    throw new UserError('a key or argument holds bytes that are not UTF-8, which cannot be passed on the command line');
  }
  const words = inputs.map(toBytes);
  const comma = words.indexOf(',');
  return comma < 0 ? { keys: words, args: [] } : { keys: words.slice(0, comma), args: words.slice(comma + 1) };
}

/** For a call that was typed with no comma. PowerShell takes it away: `k , a` arrives as `k a`. */
export function refuseLostComma({ callee, keys }: RunRequest): void {
  if (!callee.script) return;
  const whole = inferSignature(callee.script);
  const signature =
    callee.kind === 'function'
      ? whole.functions.find(({ name }) => name.toLowerCase() === toText(callee.name).toLowerCase())
      : whole;
  if (!signature || (signature.args.names.length === 0 && !signature.args.variadic)) return;
  const { names, variadic } = signature.keys;
  const spaced = keys.find((key) => key.includes(' '));
  if (spaced === undefined && (variadic || keys.length <= names.length)) return;
  const sign =
    spaced === undefined
      ? `${count(keys.length, 'key')} where it reads ${names.length}`
      : `the key '${toText(spaced)}', which has a space`;
  throw new UserError(
    `the script reads arguments, but got none, and ${sign}. Nothing was run. ${COMMA_ADVICE}. ` +
      'If there are really no arguments, end with the comma',
  );
}
