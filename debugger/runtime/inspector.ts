import { type Bytes, toBytes, toText } from '../../core/bytes';
import { showBytes } from '../../core/display';
import { splitWords } from '../../core/quoting';
import { blockStep, codeTokens } from '../../core/script/tokens';
import { isUserError, UserError } from '../../core/user-error';
import { type StackFrame, userFrames, type Variable } from '../../engine/lua/inspect';
import { LuaTable, type LuaValue } from '../../engine/lua/runtime';
import type { Completion, FrameSummary, Purpose, ScopeSummary, ShownValue } from '../messages';
import { complete } from './completions';
import { asExpression, type Evaluated, type Evaluator, isCommand } from './evaluator';
import type { Execution } from './execution';
import { KeyItems } from './key-items';
import { type Item, type Listing, Listings } from './listings';
import { luaItem } from './lua-items';
import { previewValue } from './preview';
import { MAX_PRINTED_LENGTH, replyValue } from './printer';

const COPIED_DEPTH = 50;

/** Frames are found anew each time, as a replay has other ones. 0 is the innermost. */
function frameAt(index: number): StackFrame {
  const frame = userFrames(index + 1)[index];
  if (!frame) throw new UserError('the script has no such stack frame');
  return frame;
}

function unwrap<T>(outcome: Evaluated<T>): T {
  if ('problem' in outcome) throw new UserError(outcome.problem);
  return outcome.value;
}

function fixedListing(frame: number, items: Item[]): Listing {
  return { namedCount: items.length, indexedCount: 0, frame, slice: (start, end) => items.slice(start, end) };
}

function variableItems(frame: number, variablesOf: (frame: StackFrame) => Variable[]): Item[] {
  return variablesOf(frameAt(frame)).map(({ name, slot }, at) => {
    const get = (): LuaValue => variablesOf(frameAt(frame))[at].slot.value;
    const set = (value: LuaValue): void => {
      variablesOf(frameAt(frame))[at].slot.value = value;
    };
    return luaItem(slot.value, { name, frame, expression: name, get, set });
  });
}

/** Shows and changes a script during one stop. */
export class Inspector {
  readonly listings = new Listings();

  constructor(
    private readonly evaluator: Evaluator,
    private readonly execution: Execution,
    private readonly editable: boolean,
  ) {}

  stack(start: number, count: number): { frames: FrameSummary[]; total: number } {
    const { sha, functionName } = this.execution.run;
    const all = userFrames();
    const frames = all.slice(start, start + count).map((frame): FrameSummary => {
      const outermost = frame === all.at(-1) ? functionName : undefined;
      const name = frame.name ?? outermost ?? (frame.definedAt === 0 ? 'main chunk' : '(anonymous)');
      return { name: toText(name), sha, ...frame.position };
    });
    return { frames, total: all.length };
  }

  scopes(frame: number): ScopeSummary[] {
    const start = {
      sha: this.execution.run.sha,
      line: Math.max(frameAt(frame).definedAt, 1),
      offset: frameAt(frame).firstOffset,
    };
    const list = (items: () => Item[]): Pick<ScopeSummary, 'reference'> =>
      this.listings.add(() => fixedListing(frame, items()));
    const keys = new KeyItems(this.execution, (words) => this.write(words));
    return [
      { name: 'Locals', start, ...list(() => [...variableItems(frame, (at) => at.locals()), ...this.varargs(frame)]) },
      { name: 'Upvalues', ...list(() => variableItems(frame, (at) => at.upvalues())) },
      { name: 'Inputs', ...list(() => this.inputs(frame)) },
      { name: 'Keyspace', ...this.listings.add(() => ({ ...keys.scope(), frame })) },
    ];
  }

  setVariable(reference: number, name: string, source: string): ShownValue {
    const assign = this.listings.find(reference, name)?.assign;
    if (!assign) throw new UserError(`${name} cannot be changed here`);
    const frame = this.listings.frameOf(reference);
    // The editor starts from the shown value, which for a hash field may end with its expiry.
    const expression = asExpression(source.replace(/ \(expires [\d\-T:.Z+]+\)$/, ''));
    unwrap(this.evaluator.tryLua(frameAt(frame), expression));
    const item = this.edit(() => assign(unwrap(this.evaluator.runLua(frameAt(frame), expression))[0]));
    return this.listings.show(item);
  }

  /** Code is tried first. It runs for real, as an edit, only if it comes from the console and changes something. */
  evaluate(source: string, frame: number, purpose: Purpose): ShownValue & { changed: boolean } {
    const { evaluator } = this;
    const argv = (purpose !== 'hover' && splitWords(toBytes(source))) || [];
    // A variable wins over a command of its name, as `keys` and `type` are both.
    const isVariable = (name: Bytes): boolean =>
      isVisible(frameAt(frame), name) || evaluator.consoleVariables.some((variable) => variable.name === name);
    if (isCommand(argv) && !isVariable(argv[0])) return this.command(argv, purpose);
    const scope = purpose === 'hover' ? 'script' : 'console';
    const tried = evaluator.tryLua(frameAt(frame), source, scope);
    if ('problem' in tried && tried.invalid) {
      if (isCommand(argv)) return this.command(argv, purpose);
      if (/^\s*[A-Z]+\s+\w/.test(source)) throw new UserError(`there is no Redis command ${argv[0]}`);
    }
    const declared = purpose === 'console' && ('value' in tried || tried.changes) ? declaredNames(source) : [];
    if (declared.length > 0) return this.declare(source, declared, frame);
    const changed = tried.changes && purpose === 'console';
    const values = unwrap(changed ? this.edit(() => evaluator.runLua(frameAt(frame), source)) : tried);
    if (purpose === 'copy') return { value: values.map(wholeText).join(', '), type: '', reference: 0, changed };
    if (values.length === 0) return { value: '', type: '', reference: 0, changed };
    const several = values.length > 1;
    const get = (): LuaValue => unwrap(evaluator.tryLua(frameAt(frame), source, scope))[0];
    const origin = { name: source, frame, ...(!changed && !several && { expression: `(${source})`, get }) };
    const item = luaItem(several ? LuaTable.of(values) : values[0], origin);
    if (several) Object.assign(item, { value: values.map((value) => previewValue(value)).join(', '), type: 'values' });
    return { ...this.listings.show(item), changed };
  }

  complete(text: string, frame: number): { items: Completion[]; length: number } {
    return complete(text, frameAt(frame), this.evaluator.consoleVariables, this.execution.run.connection.db);
  }

  /** Keeps the console's own locals for the rest of the run. */
  private declare(source: string, names: string[], frame: number): ShownValue & { changed: boolean } {
    const taken = names.find((name) => isVisible(frameAt(frame), name));
    if (taken)
      throw new UserError(`the script has its own ${taken}: choose another name, or leave out "local" to change it`);
    this.edit(() => {
      const values = unwrap(this.evaluator.runLua(frameAt(frame), `${source}\nreturn ${names}`));
      for (const [at, name] of names.entries()) this.evaluator.declare(name, values[at]);
    });
    return { value: '', type: '', reference: 0, changed: true };
  }

  private command(argv: Bytes[], purpose: Purpose): ShownValue & { changed: boolean } {
    if (/^select$/i.test(argv[0])) throw new UserError("the console works on the script's database, and has no SELECT");
    const tried = this.evaluator.tryCommand(argv);
    const changed = tried.changes && purpose === 'console';
    return { ...replyValue(unwrap(changed ? this.edit(() => this.evaluator.runCommand(argv)) : tried)), changed };
  }

  private write(words: LuaValue[]): void {
    if (words.some((word) => typeof word !== 'string' && typeof word !== 'number')) {
      throw new UserError('a key holds strings and numbers: write a string in quotes');
    }
    replyValue(unwrap(this.evaluator.runCommand(words as Bytes[])));
  }

  private edit<T>(change: () => T): T {
    if (!this.editable) throw new UserError('the script is inside a library function, where nothing can be changed');
    // An edit that fails halfway fails again in each replay. It must not throw there, so the error is returned.
    const outcome = this.execution.history.edit((): { value: T } | UserError => {
      try {
        return { value: change() };
      } catch (error) {
        if (isUserError(error)) return error;
        throw error;
      }
    });
    if ('value' in outcome) return outcome.value;
    throw outcome;
  }

  private varargs(frame: number): Item[] {
    const values = frameAt(frame).varargs();
    return values.length > 0 ? [luaItem(LuaTable.of(values), { name: '...', frame, expression: '({...})' })] : [];
  }

  /** A Function gets its inputs as parameters, so for one these are copies. */
  private inputs(frame: number): Item[] {
    const { lua, functionName, keys, args } = this.execution.run;
    return Object.entries({ KEYS: keys, ARGV: args }).map(([name, values]) => {
      if (functionName !== undefined) return luaItem(LuaTable.of([...values]), { name, frame });
      const get = (): LuaValue => lua.globals.get(name);
      return luaItem(get(), { name, frame, expression: name, get });
    });
  }
}

function isVisible(frame: StackFrame, name: Bytes): boolean {
  const variables = [...frame.locals(), ...frame.upvalues()];
  return variables.some((variable) => variable.name === name) || frame.globals.get(name) !== undefined;
}

/** The locals that code leaves behind. Code that ends with `return` is complete in itself, and leaves none. */
function declaredNames(source: string): string[] {
  const tokens = codeTokens(source);
  const names: string[] = [];
  let depth = 0;
  for (const [at, token] of tokens.entries()) {
    if (depth === 0 && token.text === 'return') return [];
    for (let next = at + 1; depth === 0 && token.text === 'local'; next += 2) {
      names.push(tokens[tokens[next].text === 'function' ? next + 1 : next].text);
      if (tokens[next + 1]?.text !== ',') break;
    }
    depth += blockStep(token);
  }
  return names;
}

function wholeText(value: LuaValue): string {
  if (typeof value === 'string') return showBytes(value, MAX_PRINTED_LENGTH);
  return previewValue(value, MAX_PRINTED_LENGTH, COPIED_DEPTH);
}
