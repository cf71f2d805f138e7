import { toText } from '../bytes';
import { type DocumentedInput, documentedInputs, readHeader } from './header';
import { findRegistrations } from './registrations';
import type { Script } from './script';
import { bracketStep, isVariable, type Token, tokenize } from './tokens';

/** No one is asked for more inputs than this, whatever index a script reads. */
const MAX_NAMED_INPUTS = 1000;

/** The keys or the arguments of a call. */
export interface InputList {
  /** One entry for each position that the script reads or documents; `undefined` where it has no name. */
  names: (string | undefined)[];
  /** It may take more, as with `#ARGV` or `unpack(KEYS)`. */
  variadic: boolean;
}

export interface CallSignature {
  keys: InputList;
  args: InputList;
}

interface FunctionSignature extends CallSignature {
  name: string;
  /** Of its `register_function` call, in the script's bytes. */
  offset: number;
}

interface Signature extends CallSignature {
  /** What a library registers under literal names. */
  functions: FunctionSignature[];
}

/** How a script is called, from its header comment and its code. It needs no valid syntax. */
export function inferSignature(script: Script): Signature {
  const tokens = tokenize(script.bytes);
  const code = tokens.filter((token) => token.kind !== 'comment');
  const header = readHeader(script);
  const positions = new Map(script.bytes.startsWith('#!') ? tokens.map((token, index) => [token, index]) : []);
  const functions = findRegistrations(code).map(({ name, offset, callback }) => {
    const comments = callback ? commentsBefore(tokens, positions.get(callback.statement) ?? 0) : [];
    const [keys, args] = callback?.parameters ?? [];
    const inputs = callSignature(callback?.body ?? [], keys, args, comments.flatMap(documentedInputs));
    if (!callback) inputs.keys.variadic = inputs.args.variadic = true;
    return { name: toText(name), offset, ...inputs };
  });
  return { ...callSignature(code, 'KEYS', 'ARGV', header), functions };
}

/** Gives each input that has no name the one at its position. */
export function withNames<Own extends CallSignature>(
  signature: Own,
  given?: Record<'keys' | 'args', (string | null)[]>,
): Own {
  const named = (table: 'keys' | 'args'): InputList => ({
    ...signature[table],
    names: signature[table].names.map((name, at) => name ?? given?.[table][at] ?? undefined),
  });
  return { ...signature, keys: named('keys'), args: named('args') };
}

/** Whether there is anything to ask the user for. */
export function takesInputs({ keys, args }: CallSignature): boolean {
  return [keys, args].some(({ names, variadic }) => names.length > 0 || variadic);
}

function commentsBefore(tokens: Token[], index: number): Token[] {
  let first = index;
  while (tokens[first - 1]?.kind === 'comment') first--;
  return tokens.slice(first, index);
}

function callSignature(
  code: Token[],
  keys: string | undefined,
  args: string | undefined,
  documented: DocumentedInput[],
): CallSignature {
  const assigned = assignedNames(code);
  const inputsOf = (variable: string | undefined, table: DocumentedInput['table']): InputList => {
    const names = new Map<number, string | undefined>();
    const note = (index: number, name?: string): void => {
      if (index >= 1 && index <= MAX_NAMED_INPUTS) names.set(index, names.get(index) ?? name);
    };
    let variadic = false;
    for (const input of documented.filter((entry) => entry.table === table)) {
      note(input.index, input.name);
      variadic ||= input.variadic;
    }
    code.forEach((token, at) => {
      if (token.text !== variable || !isVariable(code, at)) return;
      const index = code[at + 1]?.text === '[' && code[at + 3]?.text === ']' ? Number(code[at + 2].text) : Number.NaN;
      if (Number.isInteger(index)) note(index, assigned.get(token));
      else variadic = true;
    });
    return { names: Array.from({ length: Math.max(0, ...names.keys()) }, (_, at) => names.get(at + 1)), variadic };
  };
  return { keys: inputsOf(keys, 'KEYS'), args: inputsOf(args, 'ARGV') };
}

const CONVERSIONS = new Set(['tonumber', 'tostring', 'cjson', 'decode', 'cmsgpack', 'unpack', '.', '(']);

/** In `local a, b = KEYS[1], tonumber(ARGV[1])`, the name that each of `KEYS` and `ARGV` is given. */
function assignedNames(code: Token[]): Map<Token, string> {
  const assigned = new Map<Token, string>();
  code.forEach((token, index) => {
    if (token.text !== 'local') return;
    const names: string[] = [];
    let at = index;
    do {
      names.push(code[at + 1]?.text);
      at += 2;
    } while (code[at]?.text === ',');
    if (code[at]?.text !== '=') return;
    for (const name of names) {
      let depth = 0;
      for (at++; CONVERSIONS.has(code[at]?.text); at++) depth += bracketStep(code[at]);
      const table = code[at];
      if (code[at + 1]?.text !== '[' || code[at + 3]?.text !== ']') return;
      for (at += 4; depth > 0 && code[at]?.text === ')'; at++) depth--;
      const next = code[at];
      if (next?.kind === 'symbol' && next.text !== ',' && next.text !== ';') return;
      assigned.set(table, name);
      if (next?.text !== ',') return;
    }
  });
  return assigned;
}
