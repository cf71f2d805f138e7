// Works out the text of a string expression, as far as the repository determines it.
import { toBytes } from '../../bytes';
import { MAX_SOURCE_BYTES } from '../../script/source';
import {
  builderAround,
  builderStatements,
  type Call,
  callAround,
  callOf,
  type Item,
  isConcat,
  itemAddedTo,
  itemsOf,
  operatorOf,
  parametersOf,
  type Reference,
  referenceOf,
  resultOf,
  unwrap,
} from '../syntax/expressions';
import type { Resolver } from '../syntax/imports';
import { mutationsOf } from '../syntax/mutations';
import type { SyntaxNode } from '../syntax/tree';
import {
  alwaysRuns,
  isInitializer,
  isPrint,
  lookUp,
  readsOf,
  scopeOf,
  type Write,
  withoutAlias,
} from '../syntax/variables';
import { evaluateStringCall, isStringCall, type Operands } from './string-calls';
import { bytesAt, changedAt, holeAt, isKnown, placeOf, spell, type Text } from './text';

/** Constants that use constants, and calls within calls. The limit keeps the stack safe, and ends recursion. */
const MAX_DEPTH = 100;
/** A few constants that each use the one before twice would make a text of any size. */
const MAX_RUNS = 200_000;
const MAX_CALLS = 10_000;

interface Value {
  text: Text;
  /** Set for a whole number, which `+` adds and does not join. */
  number?: number;
}

const LINE_ENDS = /^(?:System\.lineSeparator\(\)|PHP_EOL|std::endl|Environment\.NewLine|os\.(?:EOL|linesep))$/;
const ARITHMETIC: Record<string, (a: number, b: number) => number> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
};

function unknown(node: SyntaxNode): Value {
  return { text: [holeAt(placeOf(node))] };
}

function isUnknown({ text }: Value): boolean {
  return text.every(({ kind }) => kind === 'hole');
}

function numberAt(node: SyntaxNode, number: number): Value {
  return Number.isSafeInteger(number) ? { text: [bytesAt(placeOf(node), String(number))], number } : unknown(node);
}

function join(node: SyntaxNode, texts: Text[]): Value {
  let runs = 0;
  let size = 0;
  for (const text of texts) {
    runs += text.length;
    for (const { start, end } of text) size += end - start;
    if (runs > MAX_RUNS || size > MAX_SOURCE_BYTES) return unknown(node);
  }
  return { text: texts.flat() };
}

/** Such as a key that is made of a prefix and a parameter. It holds no Lua, so it is one value. */
function isUnknownWord({ text }: Value): boolean {
  const holes = text.filter((run) => run.kind === 'hole');
  return (
    holes.length > 0 &&
    holes.every(({ name }) => name !== undefined) &&
    /^[\w:.{}/-]*$/.test(spell(text.filter(({ kind }) => kind !== 'hole')))
  );
}

/** A word or a number is shown where it is used, and an unknown value goes by the name that it has there. */
function asUsedAt(place: ReturnType<typeof placeOf>, value: Value, code?: string): Value {
  if (isUnknown(value) || isUnknownWord(value)) return { text: [holeAt(place, code)] };
  const spelt = isKnown(value.text) && value.text.length < 10 ? spell(value.text) : '(';
  return /^[!-')-~]*$|^\s+$/.test(spelt) ? { ...value, text: [bytesAt(place, spelt)] } : value;
}

/** A field whose value is only a default, as other code or a framework may set it. */
function isSetting({ scope, node, values: [value] }: Write): boolean {
  if (scope.role !== 'class' || !value) return false;
  const declaration =
    node.parent?.start === scope.start || node.parent?.role === 'block' || /body|list/.test(node.parent?.type ?? '')
      ? node
      : (node.parent ?? node);
  const head = node.file.source.text.slice(declaration.start, value.start).slice(-200);
  return (
    /@(?:Value|ConfigProperty)\b|\b(?:public|var|set|init)\b/.test(head) &&
    !/\b(?:final|const|readonly|static|val)\b|=>/.test(head)
  );
}

export class Evaluator implements Operands {
  private readonly values = new Map<SyntaxNode, Value>();
  private depth = 0;

  constructor(
    private readonly resolver: Resolver,
    /** Within a call: the function, and the values of its parameters. */
    private readonly frame?: { func: SyntaxNode; args: Map<string, Value>; outer: Evaluator },
    private readonly budget: { calls: number } = { calls: MAX_CALLS },
  ) {
    this.depth = frame?.outer.depth ?? 0;
  }

  text(node: SyntaxNode): Text {
    return this.value(node).text;
  }

  variable(name: string, place: SyntaxNode): Text {
    return this.reference({ name }, place).text;
  }

  items(node: SyntaxNode): Item[] | undefined {
    const reference = referenceOf(node);
    const [write, ...appends] = (reference && this.resolver.resolve(reference, node)?.reaching) || [];
    if (!write?.values[0]) return itemsOf(node);
    const items = itemsOf(write.values[0]);
    if (!items) return undefined;
    const others = readsOf(write.node.file, write.name, write.scope).filter((read) => !node.contains(read));
    const additions = [...others.map(itemAddedTo), ...appends.map((append) => itemAddedTo(append.node))];
    // Any other use of the list may change it.
    if (!additions.every((item) => item !== undefined && item.end <= node.start && scopeOf(item) === write.scope))
      return undefined;
    const added = (additions as SyntaxNode[]).sort((a, b) => a.start - b.start);
    // A statement has no text, so it stands as a hole for an item that is not always added.
    return [
      ...items,
      ...added.map((item) => ({
        value: alwaysRuns({ ...write, node: item }, node) ? item : (callAround(item) ?? item.parent ?? item),
      })),
    ];
  }

  private value(node: SyntaxNode): Value {
    const known = this.values.get(node);
    if (known) return known;
    if (this.depth >= MAX_DEPTH) return unknown(node);
    // A constant that uses itself finds this.
    this.values.set(node, unknown(node));
    this.depth++;
    const value = this.compute(unwrap(node));
    this.depth--;
    this.values.set(node, value);
    return value;
  }

  private compute(node: SyntaxNode): Value {
    const { role } = node;
    if (role === 'string') return this.string(node);
    if (role === 'number') {
      const digits = /^(0|[1-9][\d_]*)(?:[lL]|[iu]\d+|usize)?$/.exec(node.text)?.[1];
      return digits ? numberAt(node, Number(digits.replaceAll('_', ''))) : this.fraction(node);
    }
    if (node.end - node.start < 30 && LINE_ENDS.test(node.text)) return { text: [bytesAt(placeOf(node), '\n')] };
    if (node.end - node.start === 12 && /^[Ss]tring\.Empty$/.test(node.text))
      return { text: [bytesAt(placeOf(node), '')] };
    if (node.type === 'atom') return { text: [bytesAt(placeOf(node), toBytes(node.text.slice(1)))] };
    if (/^-[1-9]\d*$/.test(node.end - node.start < 17 ? node.text : '')) return numberAt(node, Number(node.text));
    if (role === 'adjacent' || node.type === 'ERROR')
      return join(
        node,
        node.operands.map((part) => this.text(part)),
      );
    const call = callOf(node);
    if (call) return this.call(node, call);
    if (role === 'binary') return this.binary(node);
    const reference = referenceOf(node);
    // Scala and Ruby call a method with no brackets.
    if (reference?.owner && isStringCall({ ...reference, args: [] }))
      return this.call(node, { ...reference, args: [] });
    if (reference) return this.reference(reference, node);
    // C++ has `string a{"b"}` and `string a("b")`, and Scala `${a}`.
    const isWrapper =
      role === 'block' || (node.parent?.type === 'init_declarator' && (role === 'list' || role === 'arguments'));
    return isWrapper && node.operands.length === 1 ? this.value(node.operands[0]) : this.fraction(node);
  }

  /** All languages print a short fraction as it is written, unless it ends in 0. */
  private fraction(node: SyntaxNode): Value {
    const isPlain = node.end - node.start < 8 && /^(?:0|[1-9]\d*)\.\d{0,2}[1-9]$/.test(node.text);
    return isPlain ? { text: [bytesAt(placeOf(node), node.text)], number: Number.NaN } : unknown(node);
  }

  private string(node: SyntaxNode): Value {
    const { source, language } = node.file;
    const texts = language.decode(node).map((piece): Text => {
      if (piece.kind !== 'hole') return [{ ...piece, source }];
      const { code, start, end } = piece;
      const place = { source, start, end };
      if (code === undefined) return [holeAt(place, source.text.slice(start, end).replace(/^[$#]?\{+|\}+$/g, ''))];
      if (typeof code === 'string') return asUsedAt(place, this.reference({ name: code }, node), code).text;
      return asUsedAt(place, this.value(code), code.text.replace(/^\{(.*)\}$/s, '$1')).text;
    });
    const value = join(node, texts);
    return node.raw.hasError ? { text: changedAt(placeOf(node), value.text) } : value;
  }

  /** A long chain of `+` is deep on its left, so it is walked with a loop. */
  private binary(node: SyntaxNode): Value {
    const { concat } = node.file.language;
    const operator = operatorOf(node);
    if (node.operands.length !== 2)
      return {
        text: changedAt(
          placeOf(node),
          node.operands.flatMap((part) => this.text(part)),
        ),
      };
    if (!isConcat(node)) {
      const [left, right] = node.operands.map((operand) =>
        operator in ARITHMETIC ? this.value(operand).number : undefined,
      );
      return left === undefined || right === undefined
        ? unknown(node)
        : numberAt(node, ARITHMETIC[operator](left, right));
    }
    const links: SyntaxNode[] = [];
    let first = node;
    for (; first.role === 'binary' && first.operands.length === 2 && isConcat(first); first = first.operands[0]) {
      links.push(first);
    }
    let start = this.value(first);
    const rest: Text[] = [];
    for (const link of links.reverse()) {
      const next = this.value(link.operands[1]);
      const isSum =
        concat === '+' &&
        rest.length === 0 &&
        [start, next].every((value) => value.number !== undefined || isUnknown(value));
      if (!isSum || (isUnknown(start) && isUnknown(next))) rest.push(next.text);
      else start = numberAt(link, (start.number ?? Number.NaN) + (next.number ?? Number.NaN));
    }
    return rest.length === 0 ? start : join(node, [start.text, ...rest]);
  }

  private reference(reference: Reference, node: SyntaxNode): Value {
    const definition = this.resolver.resolve(reference, node);
    if (definition?.parameterOf && definition.parameterOf === this.frame?.func) {
      return asUsedAt(placeOf(node), this.frame.args.get(reference.name) ?? unknown(node));
    }
    const [first] = definition?.reaching ?? [];
    if (!definition || !first) return unknown(node);
    const value =
      first.node.role === 'function' ? this.result(first.node, []) : this.written(definition.reaching, node);
    if (value && !isUnknown(value) && mutationsOf(first).length > 0)
      return { text: changedAt(placeOf(first.node), value.text) };
    return asUsedAt(placeOf(node), value ?? unknown(node));
  }

  /** The value after a write and the appends that follow it. */
  private written([first, ...appends]: Write[], place: SyntaxNode): Value | undefined {
    const counted = first.node.file.language.countedConstant?.(first.node);
    if (counted !== undefined) return numberAt(place, counted);
    const [given] = first.values;
    if (!given && !(first.kind === 'declare' && appends.length > 0)) return undefined;
    const start = given ? this.value(given) : { text: [] };
    // `double a = 1` is printed as 1.0.
    const declaration = first.node.file.source.text
      .slice(first.node.parent?.start ?? 0, given?.start)
      .split(/[;{}\r\n]/)
      .at(-1);
    if (start.number !== undefined && (appends.length > 0 || /\b(?:double|float|decimal)/i.test(declaration ?? '')))
      return undefined;
    if (appends.length === 0) return isSetting(first) && !/\s/.test(spell(start.text)) ? undefined : start;
    const added = appends.flatMap((write) =>
      (write.scope === first.scope || isInitializer(write.scope)) && alwaysRuns(write, place)
        ? write.values.map((value) => this.appended(value))
        : [[holeAt(placeOf(write.node), `more ${write.name}`)]],
    );
    return join(place, [start.text, ...added]);
  }

  private appended(node: SyntaxNode): Text {
    const call = callOf(node);
    const prints = call !== undefined && isPrint(call, node.file);
    if (!call || !(prints || node.file.language.appends.includes(call.name))) return this.text(node);
    const args = call.args.slice(call.name === 'snprintf' ? 2 : prints ? 1 : 0);
    const lineEnd = /(?:Line|ln)$/.test(call.name) ? [bytesAt({ ...placeOf(node), start: node.end }, '\n')] : [];
    if (/printf$|^write(?:ln)?$|^AppendFormat$/.test(call.name) && args.length > 0) {
      const name = call.name.endsWith('printf') ? 'sprintf' : 'format';
      return [...(evaluateStringCall(node, { name, args }, this) ?? unknown(node).text), ...lineEnd];
    }
    if (args.length > 1) return unknown(node).text;
    return [...args.flatMap(({ value }) => this.text(value)), ...lineEnd];
  }

  /** Kotlin's `buildString { append(a) }`. Any other statement in it may add any text. */
  private built(node: SyntaxNode, statements: SyntaxNode[]): Value {
    const isAppend = (statement: SyntaxNode): boolean =>
      node.file.language.appends.includes(callOf(statement)?.name ?? '');
    return join(
      node,
      statements.flatMap((statement) => {
        if (statement.role === 'binding') return [];
        if (!isAppend(statement)) return [[holeAt(placeOf(statement), 'more text')]];
        return [callOf(statement)?.owner ? this.text(statement) : this.appended(statement)];
      }),
    );
  }

  private call(node: SyntaxNode, call: Call): Value {
    if (isPrint(call, node.file)) return { text: this.appended(node) };
    if (node.file.language.appends.includes(call.name) && (call.owner || builderAround(node)))
      return join(node, [call.owner ? this.text(call.owner) : [], this.appended(node)]);
    const statements = builderStatements(node);
    if (statements) return this.built(node, statements);
    if (call.name === 'nameof' && call.args.length === 1) {
      return { text: [bytesAt(placeOf(node), toBytes(referenceOf(call.args[0].value)?.name ?? ''))] };
    }
    // The file may define a function of its own under a name that we know.
    const own = !call.owner && lookUp(call.name, node) ? this.programCall(node, call) : undefined;
    if (own) return own;
    const text = evaluateStringCall(node, withoutAlias(call, node), this);
    if (text) return isUnknown({ text }) ? unknown(node) : join(node, [text]);
    return this.programCall(node, call) ?? unknown(node);
  }

  private programCall(node: SyntaxNode, call: Call): Value | undefined {
    const [write, more] = this.resolver.resolve(call, node)?.reaching ?? [];
    const func = write?.values[0] && unwrap(write.values[0]);
    const result = func?.role === 'function' && !more ? this.result(func, call.args) : undefined;
    // A short result with holes, such as the name of a key, is better asked for as a whole.
    const isUseful = result && (isKnown(result.text) || /\s/.test(spell(result.text)));
    return isUseful ? asUsedAt(placeOf(node), result) : undefined;
  }

  /** What a function of the program gives for some arguments. */
  private result(func: SyntaxNode, given: Item[]): Value | undefined {
    const result = resultOf(func);
    if (!result || this.budget.calls-- <= 0) return undefined;
    const names = parametersOf(func);
    if (names.length === 0) return this.value(result);
    const args = new Map(given.map(({ key, value }, index) => [key ?? names[index], this.value(value)]));
    return new Evaluator(this.resolver, { func, args, outer: this }, this.budget).value(result);
  }
}
