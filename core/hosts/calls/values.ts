// What the code of a host program says about one value that it passes to a script.
import { type Bytes, toBytes } from '../../bytes';
import type { FileRange } from '../../script/script';
import {
  type Call,
  callOf,
  type Item,
  itemOf,
  itemsOf,
  operatorOf,
  plainName,
  referenceOf,
  unwrap,
} from '../syntax/expressions';
import type { Resolver } from '../syntax/imports';
import type { SyntaxNode } from '../syntax/tree';
import { readsOf, scopeOf } from '../syntax/variables';
import { Evaluator } from '../text/evaluate';
import { isStringCall } from '../text/string-calls';
import { holeAt, isKnown, placeOf, spell } from '../text/text';
import { type Input, type Measure, THOUSAND } from './call';

/** How many variables and conversions a value is followed through. */
const MAX_DEPTH = 8;
const MAX_DECLARATION_LENGTH = 160;

/** Functions and methods that keep a value's meaning, in lower case and without `_`. */
const CONVERSION =
  /^(?:str|string|tostring|valueof|number|int(?:32|64|val)?|uint(?:32|64)?|long|float(?:64)?|strval|to[sif]|itoa|format(?:int|uint)|parseint|toint(?:32|64)?|tolong|(?:int|long)value|floor|ceil(?:ing)?|round|trunc|encode|getbytes|tobytearray|asstr|asref|asbytes|clone|toowned|into|sprint|stringify|dumps|tojson|jsonencode)$/;
const LIST_MAKER =
  /^(?:singletonList|emptyList|emptyArray|mutableListOf|arrayListOf|newArrayList|list|tuple|array|Empty)$/;
const EMPTY = /^(?:null|nil|None|undefined|default|new [\w.]+\[0\]|(?:Collections\.)?EMPTY_LIST)$/;
const LIST_TYPE =
  /^\W*(?:readonly )?\[|\[\s*\]|\.\.\.|\b(?:Array|List|Vec|Collection|Set|Iterable|Record|map|Args)\b|&\[|\(.*,/;
const SINGLE_TYPE =
  /\b(?:string|str|number|[ui]\d+|usize|f64|u?int\d*|integer|long|double|float\d*|bool\w*|duration)\b/i;
const LIST_WORD = /(?:[^su]s|argv|list|array|arr|rest|vec|slice|flat|map|concat|filter|split|collect|append)$/i;
const SINGLE_WORD = /(?:ms|secs|seconds|millis|minutes|hours|days|bytes|ts|qps|alias)$/i;

/** The clock's functions, each as a name that says its unit. */
const CLOCKS: [RegExp, string][] = [
  [/(?:Date\.now|currentTimeMillis|\.getTime|UnixMilli|toEpochMilli|UnixTimeMilliseconds|timestamp_millis)\(\)$/, 'ms'],
  [/(?:^time\.time|^time|\.Unix|getEpochSecond|UnixTimeSeconds|\.timestamp)\(\)$|^Time\.now\.to_[if]$/, 'seconds'],
  [/\.UnixMicro\(\)$/, 'micros'],
  [/(?:\.UnixNano|^time\.time_ns)\(\)$/, 'nanos'],
];

const GO_FIELD = /(?:^|[{;])[ \t]*(\w+)[ \t]+([\w.]+)[ \t]*(?=[;}`/]|$)/gm;
/** A comment after a variable's value that only names a unit. */
const UNIT_COMMENT = /^[;, \t]*(?:\/\/|#|\/\*) *\(?(?:in )?(\w+)\)?\.? *(?:\*\/)? *$/;

/** The unit of the time that a call reads from the clock. */
export function clockUnit(node: SyntaxNode): string | undefined {
  return node.role === 'call' ? CLOCKS.find(([code]) => code.test(node.text))?.[1] : undefined;
}

export function rangeOf({ file, start, end }: SyntaxNode): FileRange {
  return { file: file.source.path, start, end };
}

/** The value within brackets, casts, `await` and Rust's `?`. */
export function bare(wrapped: SyntaxNode): SyntaxNode {
  const node = unwrap(wrapped);
  const isWrapper =
    /^(?:await|try_expression|type_(?:cast|assertion)_expression|(?:collection|expression)_element)/.test(node.type);
  return isWrapper && node.operands[0] ? bare(node.operands[0]) : node;
}

/** The list in `...list`, `*list` or `list...`. */
export function spreadList(node: SyntaxNode): SyntaxNode | undefined {
  if (node.type === 'ascription_expression' && node.text.endsWith('*')) return node.operands[0];
  if (node.type === 'range_expression' && node.text.startsWith('..')) return node.operands[0];
  return /spread|splat|variadic_(?:argument|unpacking)/.test(node.type) ? (node.operands[0] ?? node) : undefined;
}

/** The value in `String(value)`, `value.toString()` or `"" + value`. */
function converted(node: SyntaxNode): SyntaxNode | undefined {
  const call = callOf(node);
  if (call && CONVERSION.test(call.name.toLowerCase().replaceAll('_', ''))) {
    const isMethod = call.args.length === 0 || /^(?:encode|getBytes|toByteArray)$/.test(call.name);
    return isMethod && call.owner && !/^[A-Z]\w*$/.test(call.owner.text)
      ? call.owner
      : (call.args[0]?.value ?? call.owner);
  }
  if (call && /^(?:Sprintf|format)$/.test(call.name) && /^"(?:%[dvs]|\{\})"$/.test(call.args[0]?.value.text))
    return call.args[1]?.value;
  if (node.role === 'string' && /^(?:`\$|"#|[f$]")\{[^{}]*\}.$/.test(node.text))
    return node.operands.find(({ role }) => role === 'interpolation')?.operands[0];
  const others = node.role === 'binary' ? node.operands.filter(({ text }) => !/^(?:""|'')$/.test(text)) : [];
  return others.length === 1 && node.operands.length === 2 ? others[0] : undefined;
}

/** A value as it was before any conversion. */
export function unconverted(wrapped: SyntaxNode): SyntaxNode {
  const node = bare(wrapped);
  const inner = converted(node);
  return inner ? unconverted(inner) : node;
}

/** The name in `options.get("ttl_ms")`. */
function settingOf({ name, args: [first] }: Call): string | undefined {
  return /^(?:get(?:int|long|env)?|fetch)$/i.test(name) && first?.value.role === 'string'
    ? plainName(first.value)
    : undefined;
}

function nameOfValue(node: SyntaxNode): string | undefined {
  const call = callOf(node);
  if (!call) return referenceOf(node)?.name;
  const setting = settingOf(call);
  if (setting) return setting;
  // In `timeout.toMillis()` the method only names the unit.
  const isUnit = /^(?:to|as|total|in|get)?_?(?:sec|milli)/i.test(call.name);
  if (isUnit && call.owner) return nameOfValue(call.args[0]?.value ?? call.owner);
  return call.args.length === 0 || /.key$/i.test(call.name) ? call.name.replace(/^get_?(?=\w)/i, '') : undefined;
}

export class Values {
  private readonly evaluator: Evaluator;

  constructor(readonly resolver: Resolver) {
    this.evaluator = new Evaluator(resolver);
  }

  /** The expression that a variable has been given, where there is just one. */
  assigned(node: SyntaxNode): SyntaxNode | undefined {
    const reference = referenceOf(node);
    const [write, more] = (reference && this.resolver.resolve(reference, node)?.reaching) || [];
    return more || write?.kind !== 'set' || write.node.role === 'function' ? undefined : write.values[0];
  }

  /** The type that a parameter, a variable or a field is declared with. */
  declaredType(node: SyntaxNode): string | undefined {
    const reference = referenceOf(node);
    const definition = reference && this.resolver.resolve(reference, node);
    const [write] = definition?.writes ?? [];
    const func = definition?.parameterOf;
    const name = func && readsOf(func.file, reference?.name ?? '', func)[0];
    for (let outer = (name ?? write?.node) as SyntaxNode | undefined, level = 0; outer && level < 3; level++) {
      if (outer.role === 'function') break;
      const type = outer.field('type') ?? outer.children.find((child) => /^(?:user|nullable)_type$/.test(child.type));
      const isRest = /spread|variadic|rest_/.test(outer.type);
      if (isRest || (type && !/^va[rl]$/.test(type.text)))
        return `${type?.text.slice(0, MAX_DECLARATION_LENGTH) ?? ''}${isRest ? '...' : ''}`;
      outer = outer.parent;
    }
    return undefined;
  }

  text(node: SyntaxNode): Bytes | undefined {
    const text = this.evaluator.text(node);
    return isKnown(text) ? toBytes(spell(text)) : undefined;
  }

  integer(node: SyntaxNode): number | undefined {
    const text = this.text(node) ?? '';
    return /^-?\d{1,15}$/.test(text) ? Number(text) : undefined;
  }

  /** The items of a list that is written out, here or in a variable that nothing else uses. */
  items(wrapped: SyntaxNode): Item[] | undefined {
    const node = bare(wrapped);
    if ([wrapped, node].some(({ start, end, text }) => end - start < 40 && EMPTY.test(text))) return [];
    const call = callOf(node);
    if (call && /^(?:ArrayList|list|tuple|toArray|ToArray)$/.test(call.name)) {
      const inner = /^to/i.test(call.name) ? call.owner : call.args[0]?.value;
      // An empty list that is made like this may be filled by an initializer.
      return inner && this.items(inner);
    }
    if (call?.name === 'map' && call.owner && call.args[0]?.value.text === 'String') return this.items(call.owner);
    // C#'s grammar reads `[a, b]` in an argument as an index. Ruby's `%w[a b]` has a type of its own.
    if (node.type === 'element_binding_expression' || node.type === 'string_array') return node.operands.map(itemOf);
    const written = call && LIST_MAKER.test(call.name) ? call.args : itemsOf(node);
    if (written) return written;
    const reference = referenceOf(node);
    const [write] = (reference && this.resolver.resolve(reference, node)?.reaching) || [];
    const value = this.assigned(node);
    const isLocal = write?.scope.role === 'function' || write?.scope === node.file.root;
    if (!value || !isLocal || referenceOf(value)) return undefined;
    // Any other use that can come first may add to it, but asking for its length does not.
    let last = node;
    for (let outer = node.parent; outer && !outer.contains(write.node); outer = outer.parent)
      if (outer.role === 'function') last = write.scope;
      else if (/for|while|loop|do_|block$/.test(outer.type) && last !== write.scope) last = outer;
    const isChanged = readsOf(node.file, write.name, write.scope).some(
      (read) =>
        ((write.node.end <= read.start && read.start < last.end) || scopeOf(read) !== write.scope) &&
        read.start !== node.start &&
        // Another object's member may have the same name.
        (callOf(read) ?? referenceOf(read))?.owner === undefined &&
        !/^(?:len|count)\(|\.(?:length|size)$/.test(lengthAround(read)),
    );
    return isChanged ? undefined : this.items(value);
  }

  /** Whether a value is a list, where its code or its type shows that. */
  isList(wrapped: SyntaxNode, depth = 0): boolean | undefined {
    const node = bare(wrapped);
    if (node.role === 'string' || node.role === 'number' || converted(node)) return false;
    if (node.role === 'binary') {
      const sides = depth < MAX_DEPTH ? node.operands.map((side) => this.isList(side, depth + 1)) : [];
      return sides.includes(true) || (sides.includes(false) ? false : undefined);
    }
    if (node.role === 'list' || /^(?:tuple_expression|element_binding|array_creation|string_array)/.test(wrapped.type))
      return true;
    if (node.role === 'call') return this.items(node) ? true : undefined;
    const type = this.declaredType(node)?.replace(/\[\]byte|byte\[\]|\[u8\]/, 'string') ?? '';
    if (LIST_TYPE.test(type)) return true;
    if (SINGLE_TYPE.test(type)) return false;
    const value = depth < MAX_DEPTH ? this.assigned(node) : undefined;
    return value && this.isList(value, depth + 1);
  }

  mayBeList(wrapped: SyntaxNode): boolean {
    const known = this.isList(wrapped);
    if (known !== undefined) return known;
    const node = bare(this.assigned(wrapped) ?? wrapped);
    if (node.role === 'conditional') return node.operands.slice(-2).some((branch) => this.isList(branch) !== false);
    // A row of a table, as in `rows[i]`.
    if (
      /^(?:array_access|index_|subscript_)/.test(node.type) &&
      /\]\s*\[\]/.test(this.declaredType(node.operands[0]) ?? '')
    )
      return true;
    const names = [wrapped, node].map((part) => (callOf(bare(part)) ?? referenceOf(bare(part)))?.name ?? '');
    return names.some((name) => LIST_WORD.test(name) && !SINGLE_WORD.test(name.replace(/(?:para|ite)ms$/i, '')));
  }

  input(node: SyntaxNode, mayBeList: boolean): Input {
    const template: Input['template'] = [];
    // Following a function into other files at each keystroke is slow, and with variables it seldom gives a known text.
    const call = callOf(bare(this.assigned(node) ?? node));
    const isFollowed =
      !call || isStringCall(call) || (!call.owner && call.args.every(({ value }) => value.role === 'string'));
    for (const run of isFollowed ? this.evaluator.text(node) : [holeAt(placeOf(node))]) {
      const last = template.at(-1);
      const text = run.kind === 'hole' ? undefined : run.kind === 'escape' ? run.bytes : toBytes(spell([run]));
      if (text !== undefined && typeof last === 'string') template[template.length - 1] = last + text;
      else if (text !== '') template.push(text ?? {});
    }
    return {
      range: rangeOf(node),
      code: node.text,
      name: nameOfValue(unconverted(node)),
      template,
      measures: this.measures(node, 1, 0),
      mayBeList,
      isGoDuration: node.file.language.grammar === 'go' && this.isGoDuration(node, 0),
    };
  }

  private isGoDuration(node: SyntaxNode, depth: number): boolean {
    if (node.role === 'binary')
      return operatorOf(node) === '*' && node.operands.some((part) => this.isGoDuration(part, depth));
    if (/^time\.(?:Millisecond|Second|Minute|Hour)$/.test(node.text)) return true;
    const value = depth < MAX_DEPTH ? this.assigned(node) : undefined;
    if (value) return this.isGoDuration(value, depth + 1);
    const { name, owner } = referenceOf(node) ?? {};
    if (!owner) return this.declaredType(node) === 'time.Duration';
    // The owner's type is not known, so all the file's fields of that name must agree.
    const types = Array.from(node.file.source.text.matchAll(GO_FIELD)).filter(([, field]) => field === name);
    return types.length > 0 && types.every(([, , type]) => type === 'time.Duration');
  }

  private measures(wrapped: SyntaxNode, factor: number, depth: number): Measure[] {
    if (depth > MAX_DEPTH) return [];
    const node = unconverted(wrapped);
    const clock = clockUnit(bare(wrapped)) ?? clockUnit(node);
    if (clock) return [{ name: `now ${clock}`, factor }];
    if (node.role === 'binary' && node.operands.length === 2) return this.measuresOfOperation(node, factor, depth);
    const call = callOf(node);
    if (call && /^(?:min|max)$/i.test(call.name))
      return call.args.flatMap(({ value }) => this.measures(value, factor, depth + 1));
    if (call?.name === 'convert' && call.owner)
      return [{ name: referenceOf(call.owner)?.name.toLowerCase() ?? '', factor }];
    if (call) {
      const unit = /^(?:to|as|total|in|inWhole|get)?_?(sec(?:ond)?s|milli(?:second)?s|minutes)$/i.exec(call.name)?.[1];
      // Ruby's `5.minutes` is a duration, and no number of minutes.
      const isGetter = unit !== undefined && !(node.file.language.grammar === 'ruby' && unit === call.name);
      const name = isGetter ? unit.toLowerCase() : settingOf(call);
      return name ? [{ name, factor }] : [];
    }
    const name = referenceOf(node)?.name;
    const value = this.assigned(node);
    if (!name) return [];
    // After `seconds *= 1000`, the name says nothing.
    const isChanged = this.resolver
      .resolve(referenceOf(node) ?? { name }, node)
      ?.writes.some(
        ({ kind, values: [given] }) =>
          kind !== 'declare' && (!given || (given.role === 'binary' && given.text.includes(name))),
      );
    if (isChanged) return [];
    if (!value) return [{ name, factor }];
    // In `5 * 60 // minutes`, the comment is about the first factor.
    const after = value.role === 'binary' ? '' : value.file.source.text.slice(value.end, value.end + 40);
    const comment = UNIT_COMMENT.exec(after.split(/[\r\n]/)[0]);
    return [{ name, factor }, ...this.measures(value, factor, depth + 1), { name: comment?.[1] ?? '', factor }];
  }

  private measuresOfOperation(node: SyntaxNode, factor: number, depth: number): Measure[] {
    const [left, right] = node.operands;
    const operator = operatorOf(node);
    if (/^(?:\?\?|\|\||or|\?:)$/.test(operator)) return this.measures(left, factor, depth + 1);
    if (operator === '+' || operator === '-') {
      const terms = node.operands.map((term) => this.measures(term, factor, depth + 1));
      const clock = operator === '+' && terms.find((term) => term.some(({ name }) => name.startsWith('now ')));
      return clock || terms.flat().map((measure) => ({ ...measure, isTerm: true }));
    }
    // Go's `ttl / time.Second`.
    const unit = operator === '/' ? /^time\.(Millisecond|Second|Minute|Hour)$/.exec(right.text)?.[1] : undefined;
    if (unit) return [{ name: `${unit}s`, factor }];
    if (operator !== '*' && operator !== '/' && operator !== '//') return [];
    const isLeftFactor = operator === '*' && (left.role === 'number' || this.integer(right) === undefined);
    const [by, value] = isLeftFactor ? [this.integer(left), right] : [this.integer(right), left];
    const measures = by ? this.measures(value, operator === '*' ? factor * by : factor / by, depth + 1) : [];
    const hasThousand = operator === '*' && node.operands.some(({ text }) => /^1_?000L?$/.test(text));
    return hasThousand ? [...measures, { name: THOUSAND, factor }] : measures;
  }
}

/** The code around a name, as far as it may ask for the name's length. */
function lengthAround({ parent }: SyntaxNode): string {
  const call = parent?.role === 'item' ? parent.parent?.parent : parent?.role === 'arguments' ? parent.parent : parent;
  return call && call.end - call.start < 80 ? call.text : '';
}
