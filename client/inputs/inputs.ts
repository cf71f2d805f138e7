import { type Bytes, toBytes, toText } from '../../core/bytes';
import { splitWords } from '../../core/quoting';
import { splitLines } from '../../core/script/lines';
import { UserError } from '../../core/user-error';
import { parseSetup } from '../../runner/setup';
import type { SetupCommand } from '../../runner/target';
import type { CallValues } from '../../server/protocol';

/** What the user typed into the inputs form. */
export interface Inputs {
  keys: string[];
  args: string[];
  /** Commands for the embedded engine, one a line. */
  setup: string;
  /** Whether a value in quotes is read as redis-cli reads it, which allows any byte. */
  quoted?: boolean;
}

export const NO_INPUTS: Inputs = { keys: [], args: [], setup: '' };

/** Stands for the form's setup field in the `Location` of a setup command. */
export const SETUP_FIELD = '(setup)';

interface EncodedInputs {
  keys: Bytes[];
  args: Bytes[];
  setup: SetupCommand[];
}

/** The inputs as a `RunRequest` takes them. Throws a `UserError` for an unclosed quote. */
export function encodeInputs({ keys, args, setup, quoted }: Inputs): EncodedInputs {
  const encode = (table: string, values: string[]): Bytes[] =>
    values.map((value, at) => {
      if (!quoted || !/^["']/.test(value)) return toBytes(value);
      const words = splitWords(toBytes(value));
      if (words?.length !== 1) throw new UserError(`${table}[${at + 1}] starts with a quote, and must end with it.`);
      return words[0];
    });
  return { keys: encode('KEYS', keys), args: encode('ARGV', args), setup: parseSetup(toBytes(setup), SETUP_FIELD) };
}

/**
 * The first inputs for a script that has a setup file. A comment in it such as `# redis-lua run a.lua key , arg`
 * gives the keys and arguments.
 */
export function inputsFromSetupFile(text: string): Inputs {
  const lines = splitLines(text.replace(/^\ufeff/, ''));
  const usage = /^\s*#\s*redis-lua run\s/;
  const line = lines.find((candidate) => usage.test(candidate))?.replace(usage, '') ?? '';
  const words = (splitWords(toBytes(line)) ?? []).map(toText);
  const option = words.indexOf('--setup');
  const [, ...values] = option < 0 ? words : words.toSpliced(option, 2);
  const comma = values.includes(',') ? values.indexOf(',') : values.length;
  const setup = lines.filter((candidate) => !usage.test(candidate)).join('\n');
  return { keys: values.slice(0, comma), args: values.slice(comma + 1), setup: setup.trim() };
}

/** The call's literal values. For each other input, what the user gave last. */
export function inputsFromCall(call: CallValues, last: Inputs = NO_INPUTS): Inputs {
  const merge = (table: 'keys' | 'args'): string[] => [
    ...call[table].map((value, at) => (value === null ? (last[table][at] ?? '') : quoteForForm(value, last))),
    ...(call.hasMore ? last[table].slice(call[table].length) : []),
  ];
  return { keys: merge('keys'), args: merge('args'), setup: last.setup, quoted: last.quoted };
}

/** Where the form reads quotes, a value that starts with one needs quotes of its own. */
function quoteForForm(value: string, { quoted }: Inputs): string {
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
