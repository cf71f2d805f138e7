// What the host program does with a string: what it is a part of, what it is called, and what is said about it.
import { lineStartAt } from '../script/lines';
import {
  builderAround,
  type Call,
  callAround,
  callOf,
  type Item,
  innerOf,
  isConcat,
  itemOf,
  LIST_MAKER,
  nameOf,
  operatorOf,
  plainName,
  referenceOf,
  resultOf,
  unwrap,
} from './syntax/expressions';
import type { SyntaxNode } from './syntax/tree';
import { isPrint, type Write, withoutAlias, writeOfValue, writesOf } from './syntax/variables';
import { isStringCall } from './text/string-calls';

export interface Usage {
  /** The variable, field or key that gets the string, or the function that returns it. */
  holder?: Write;
  /** The names that it can be addressed by, the best first. */
  names: string[];
  /** Its name, or the call that gets it, says that it is a script. */
  isMarked: boolean;
  /** A call such as `eval` or `NewScript` gets it as it is. */
  isMarkedByCall: boolean;
  /** The call that gets it runs it, and gives a reply. */
  isRun?: boolean;
  /** It is joined to more text in a way that we do not follow. */
  isPart: boolean;
  /** The declaration or statement that it stands in. */
  statement: SyntaxNode;
}

const SCRIPT_WORD = /lua|eval|(?<!de|java|type|sub|tran)script|function_?load|definecommand/i;
/** What these give is a reply, so its variable does not name the script. */
const RUNS_SCRIPT = /eval|exec|run|invoke|call|send|^do$|query|^command/i;
const SCRIPT_KEY = /lua|script|source|src|code|body/i;
const COMPARES = /contain|includ|match|equal|indexof|swith$|_with/i;
const COLLECTS_TEXT = /^(?:append\w*|push\w*|unshift|insert|extend|add|write\w*|strn?cat|fprint\w*|sn?printf)$/i;

/** The string literal that holds a node, unless the node is in code within it. */
export function literalAround(node: SyntaxNode): SyntaxNode | undefined {
  // Text is at most a few levels below its literal.
  for (let outer: SyntaxNode | undefined = node, level = 0; outer && level < 4; outer = outer.parent, level++) {
    if (outer.role === 'interpolation') return undefined;
    const literal = outer.role === 'string' ? outer : outer.file.language.stringOfBody?.(outer);
    if (literal) return literal;
  }
  return undefined;
}

/** The expression that makes a longer or changed string from this one. */
function nextOuter(node: SyntaxNode): SyntaxNode | undefined {
  const { parent } = node;
  if (!parent) return undefined;
  const { role } = parent;
  const { appends } = node.file.language;
  if (role === 'adjacent' || (role === 'group' && innerOf(parent) === node)) return parent;
  if (role === 'binary' && isConcat(parent)) return parent;
  if (parent.type === 'ERROR' && parent.parent?.role === 'adjacent') return parent.parent;
  const code = role === 'block' && parent.parent?.role === 'interpolation' ? parent.parent : parent;
  if (code.role === 'interpolation') return code.parent && literalAround(code.parent);
  if (role === 'string' || parent.type === 'heredoc_body') return literalAround(parent);
  const outer = callAround(node);
  const call = outer && callOf(outer);
  if (
    call &&
    isStringCall(withoutAlias(call, node)) &&
    !isPrint(call, node.file) &&
    (role !== 'member' || call.owner === node)
  )
    return outer;
  if (outer && call && isPrint(call, node.file) && writeOfValue(node)?.kind === 'set') return outer;
  const builder = call && appends.includes(call.name) ? builderAround(node) : undefined;
  if (builder) return builder;
  // A chain of appends that starts with a new builder, and not with a variable.
  if (outer && call && appends.includes(call.name) && !writeOfValue(node))
    return call.owner && callOf(call.owner) ? outer : undefined;
  // A list that is made by a call, and then joined.
  if (outer && call && LIST_MAKER.test(call.name)) return nextOuter(outer);
  const member = role === 'member' && parent.operands[0] === node ? referenceOf(parent) : undefined;
  return member && isStringCall({ ...member, args: [] }) ? parent : undefined;
}

/**
 * The largest string expression that a node is a part of. `givesText` tells whether a call is one that we can follow.
 * `known` keeps the answers for the nodes on the way.
 */
export function wholeExpression(
  node: SyntaxNode,
  givesText: (call: SyntaxNode) => boolean = () => true,
  known: Map<SyntaxNode, SyntaxNode> = new Map(),
): SyntaxNode {
  const path = [node];
  for (let outer = nextOuter(node); outer; outer = known.has(outer) ? undefined : nextOuter(outer)) {
    if (outer.role === 'call' && !givesText(outer)) break;
    path.push(outer);
  }
  const last = path[path.length - 1];
  const whole = known.get(last) ?? last;
  for (const part of path) known.set(part, whole);
  return whole;
}

/** Whether a call takes a value as a script. In a map of options, the key must say so too. */
function takesAsScript({ name, owner, args }: Call, key: string | undefined, isOption: boolean): boolean {
  if (COMPARES.test(name) || (isOption && !SCRIPT_KEY.test(key ?? ''))) return false;
  const words = `${name} ${(owner && referenceOf(owner)?.name) ?? ''} ${key ?? ''}`;
  // `redis.call('EVAL', "...")` says it in a string.
  const isEval = ({ value }: Item): boolean => /^["':]eval(?:_ro)?["']?$/i.test(value.text.slice(0, 12));
  return SCRIPT_WORD.test(words) || args.some(isEval);
}

function statementOf(node: SyntaxNode): SyntaxNode {
  let statement = node;
  const holdsStatements = ({ role, type, parent }: SyntaxNode): boolean =>
    !parent || role === 'block' || role === 'function' || role === 'list' || /body|declaration_list/.test(type);
  while (statement.parent && !holdsStatements(statement.parent) && !/_spec$/.test(statement.type))
    statement = statement.parent;
  return statement;
}

function enclosingFunction(node: SyntaxNode): string | undefined {
  for (let func = node.enclosing('function'); func; func = func.enclosing('function')) {
    const name = nameOf(func) ?? writeOfValue(func)?.name;
    if (name) return name;
  }
  return undefined;
}

/** The write of the function that gives this expression as its result. */
function returnedBy(node: SyntaxNode): Write | undefined {
  const func = node.enclosing('function');
  const result = func && resultOf(func);
  if (!func || !result || unwrap(result) !== unwrap(node)) return undefined;
  return writesOf(node.file, nameOf(func) ?? '').find((write) => write.node === func) ?? writeOfValue(func);
}

export function usageOf(node: SyntaxNode): Usage {
  const { text } = node.file.source;
  const { concat } = node.file.language;
  const usage: Usage = {
    names: [],
    isMarked: false,
    isMarkedByCall: false,
    isPart: false,
    statement: statementOf(node),
  };
  const lesserNames: string[] = [];
  // Goes out through the choices and wrappers that the string passes on its way to a variable.
  for (let value: SyntaxNode | undefined = node; value?.parent; ) {
    const parent: SyntaxNode = value.parent;
    usage.holder = writeOfValue(value) ?? returnedBy(value);
    if (usage.holder) {
      // `new Script({ lua: "..." })` has a key for its holder, and a call around that.
      const around = parent.role === 'item' ? callAround(value) : undefined;
      const call = around && callOf(around);
      usage.isMarkedByCall ||= call !== undefined && takesAsScript(call, usage.holder.name, true);
      break;
    }
    if (parent.role === 'conditional' || (parent.role === 'binary' && operatorOf(parent) !== '|>')) {
      value = wholeExpression(parent);
      usage.isPart ||= value !== parent && unwrap(value) !== parent;
      continue;
    }
    const outer = callAround(value);
    const call = outer && callOf(outer);
    if (!outer || !call) break;
    const { key } = itemOf(parent);
    if (key) lesserNames.push(key);
    const isMarked = takesAsScript(call, key, key !== undefined && parent.parent?.role === 'list');
    usage.isMarkedByCall ||= isMarked;
    usage.isPart ||= !usage.isMarkedByCall && COLLECTS_TEXT.test(call.name);
    usage.isRun = RUNS_SCRIPT.test(call.name);
    const isWrapper = !usage.isRun && (isMarked || call.args.length === 1 || !node.enclosing('function'));
    value = isWrapper ? outer : undefined;
    // Rust: `LazyLock::new(|| Script::new("..."))`.
    if (value && outer.parent?.role === 'function' && !nameOf(outer.parent)) value = outer.parent;
  }

  // ioredis: `defineCommand("name", { lua: "..." })`.
  const around = callAround(node);
  const definition = around && callOf(around);
  if (definition?.name === 'defineCommand' && definition.args[0].value.role === 'string')
    usage.names.push(plainName(definition.args[0].value));
  const { holder } = usage;
  usage.isPart ||= holder?.kind === 'append';
  const owner = holder?.isMember ? holder.owner : undefined;
  const qualified = holder?.owner && `${holder.owner}.${holder.name}`;
  const func = enclosingFunction(node);
  usage.names.push(...[holder?.name, func, qualified, owner, ...lesserNames].filter((name) => name !== undefined));
  const before = text.slice(Math.max(0, node.start - 120), node.start);
  const after = text.slice(node.end, node.end + 120);
  usage.isMarked =
    usage.isMarkedByCall ||
    SCRIPT_WORD.test(`${holder?.name} ${owner}`) ||
    // A heredoc's label, a template's tag or a sigil.
    /^(?:<<<?[~-]?\s*['"]?|~)?\w*(?:lua|script)\w*(?:['"`\s]|$)/i.test(node.text.slice(0, 40)) ||
    /\/\* ?lua ?\*\/|language=lua|@Language\("lua"\)|["']eval(?:_ro)?["'], *$/i.test(before);
  // The C preprocessor picks the text that comes next.
  usage.isPart ||= node.file.language.grammar === 'cpp' && /^\s*#\s*(?:if|el|endif).*\s*"/.test(after);
  // Where the host file does not parse, a chain may have fallen apart.
  const isBroken = node.parent?.type === 'ERROR' || node.parent?.raw.hasError;
  usage.isPart ||= Boolean(isBroken && (before.trimEnd().endsWith(concat) || after.trimStart().startsWith(concat)));
  usage.isPart ||=
    node.parent?.type === 'token_tree' && /concat|format|write/.test(node.parent.parent?.operands[0].text ?? '');
  return usage;
}

/** For a docstring, or Elixir's `@doc`. A decorator such as `@redis_script` makes a script of it. */
export function documentationKind(node: SyntaxNode): 'prose' | 'script' | undefined {
  const { parent, file, start } = node;
  if (/@(?:module|type)?doc\s+$/.test(file.source.text.slice(Math.max(0, start - 20), start))) return 'prose';
  if (file.language.grammar !== 'python' || parent?.type !== 'expression_statement') return undefined;
  const decorators = node.enclosing('function')?.parent?.operands.filter(({ type }) => type === 'decorator');
  return decorators?.some(({ text }) => /^@[\w.]*(?:lua|script)/i.test(text)) ? 'script' : 'prose';
}

const COMMENT_LINE = /^\s*(?:\/\/|\/\*|\*|#(?![a-z[])|--)/;
const ANNOTATION_LINE = /^\s*(?:@[A-Z]|#?\[\w)/;

/** The comment lines right above a statement, without their marks. */
export function commentAbove({ file, start }: SyntaxNode): string {
  const { text } = file.source;
  const lines: string[] = [];
  for (let from = lineStartAt(text, start); from > 0; ) {
    const end = from - (text.endsWith('\r\n', from) ? 2 : 1);
    from = lineStartAt(text, end);
    const line = text.slice(from, end);
    if (COMMENT_LINE.test(line)) lines.push(line.replace(/^\s*[/*#-]+!?|\*\/\s*$/g, ''));
    else if (!ANNOTATION_LINE.test(line)) break;
  }
  return lines.reverse().join('\n');
}
