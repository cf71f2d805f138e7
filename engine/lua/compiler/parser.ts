import type { Bytes } from '../../../core/bytes';
import type { LuaError } from '../errors';
import { MAX_NATIVE_DEPTH } from '../vm/calls';
import { llex } from '../vm/fengari';
import { FunctionState } from './function-state';
import { Scanner } from './scanner';

/** Lua 5.1 has fewer registers than fengari. */
const MAX_REGISTERS = 249;
const TOO_COMPLEX = 'function or expression too complex';

llex.luaX_syntaxerror = (parser: Parser, message: Uint8Array): never => {
  const text = String.fromCharCode(...message);
  throw parser.error(text.includes('registers') ? TOO_COMPLEX : text);
};

/** Where parsing has got to. fengari's code generator takes it for its `LexState`, and reads `h` and `lastline`. */
export class Parser {
  readonly scanner: Scanner;
  fs: FunctionState;
  /** How many counters the functions that are complete have. */
  counterCount = 0;

  /** Nesting in the source counts on from `depth`, the nesting of native calls, and has the same limit. */
  constructor(
    source: Bytes,
    chunkName: Bytes,
    public depth: number,
  ) {
    this.scanner = new Scanner(source, chunkName);
    this.fs = new FunctionState(this, undefined, 0);
  }

  get h(): object {
    return this.fs.constantIndexes;
  }

  get lastline(): number {
    return this.scanner.lastLine;
  }

  get type(): string {
    return this.scanner.token.type;
  }

  error(message: string): LuaError {
    return this.scanner.error(message, this.scanner.token.text);
  }

  checkRegisters(): void {
    if (this.fs.f.maxstacksize > MAX_REGISTERS) throw this.error(TOO_COMPLEX);
  }

  /** Consumes the token, and gives its value. */
  advance(): Bytes | number {
    this.checkRegisters();
    const value = this.scanner.token.value;
    this.scanner.advance();
    return value;
  }

  accept(type: string): boolean {
    if (this.type !== type) return false;
    this.advance();
    return true;
  }

  expect(type: string): Bytes | number {
    if (this.type !== type) throw this.error(`'${type}' expected`);
    return this.advance();
  }

  name(): Bytes {
    return this.expect('<name>') as Bytes;
  }

  /** Consumes the token that closes `opener`, which was on `line`. */
  close(type: string, opener: string, line: number): void {
    if (this.type !== type && line !== this.scanner.line) {
      throw this.error(`'${type}' expected (to close '${opener}' at line ${line})`);
    }
    this.expect(type);
  }

  descend(): void {
    if (++this.depth > MAX_NATIVE_DEPTH) throw this.scanner.error('chunk has too many syntax levels');
  }

  ascend(): void {
    this.depth--;
  }
}
