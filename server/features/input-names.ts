import { namesHole } from '../../core/hosts/holes';
import { findRegistrations } from '../../core/script/registrations';
import type { Script } from '../../core/script/script';
import { type CallSignature, inferSignature, withNames } from '../../core/script/signature';
import { isVariable, type Token } from '../../core/script/tokens';
import { tokensOf } from '../editing/analyzed-script';
import type { InputNames } from '../protocol';

/** A `KEYS[n]` or `ARGV[n]` in code, or the like in a library's function, that has a name. */
interface NamedInput {
  name: string;
  /** Offsets in the script's bytes. */
  start: number;
  end: number;
  /** The name stands just before it, as in `local name = KEYS[1]`. */
  isEvident: boolean;
}

/** `fromCalls` is for the inputs that the script itself does not name. */
export function namedInputs(script: Script, fromCalls?: InputNames): NamedInput[] {
  const code = tokensOf(script).filter(({ kind }) => kind !== 'comment');
  const signature = withNames(inferSignature(script), fromCalls);
  return [
    ...inputsIn(script, code, ['KEYS', 'ARGV'], signature),
    ...findRegistrations(code).flatMap(({ callback }, at) =>
      callback ? inputsIn(script, callback.body, callback.parameters, signature.functions[at]) : [],
    ),
  ];
}

function inputsIn(script: Script, code: Token[], [keys, args]: string[], signature: CallSignature): NamedInput[] {
  return code.flatMap(({ text, start }, at) => {
    if ((text !== keys && text !== args) || !isVariable(code, at)) return [];
    if (code[at + 1]?.text !== '[' || code[at + 3]?.text !== ']') return [];
    const name = signature[text === keys ? 'keys' : 'args'].names[Number(code[at + 2].text) - 1];
    if (name === undefined || namesHole(script, name)) return [];
    const before = script.bytes.slice(Math.max(0, start - 200), start);
    const declared = /\blocal ([\w\s,]+)=[^=\r\n]*$/.exec(before)?.[1].split(',') ?? [];
    const isEvident = declared.some((local) => isSameName(local, name));
    return [{ name, start, end: code[at + 3].end, isEvident }];
  });
}

/** As `max_count`, `maxCount` and `max count` are. */
export function isSameName(first: string, second: string): boolean {
  const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
  return plain(first) === plain(second);
}
