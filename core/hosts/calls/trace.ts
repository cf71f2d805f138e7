// Follows an expression back to the script that it holds: as text, as a SHA1, or as a client's object.
import { toText } from '../../bytes';
import { cached } from '../../cached';
import type { Script } from '../../script/script';
import { isLibrary } from '../../script/shebang';
import { inferSignature } from '../../script/signature';
import { scriptsFoundIn } from '../find';
import { mayHoldScripts } from '../mentions';
import { type Call, callAround, callOf, parametersOf, referenceOf, resultOf } from '../syntax/expressions';
import { wordPattern } from '../syntax/imports';
import type { HostFile, SyntaxNode } from '../syntax/tree';
import { lookUp, readsOf, type Write, writesOf } from '../syntax/variables';
import type { CallIndex } from './call-index';
import { type Client, clientsFor, formsOf, LOADS } from './clients';
import { type Bound, bind, membersOf } from './forms';
import { embeddedPath, findLuaFile, luaPathIn, pathGivenToLoader } from './lua-files';
import { bare, type Values } from './values';

/** How many variables and calls may lie between a script and its use. */
const MAX_DEPTH = 16;

/** What an expression holds. */
export interface Held {
  script: Script;
  /** For a library, the function that is called. */
  functionName?: string;
  /** The client that has made an object of it. */
  client?: Client;
  /** The file where that is done. */
  madeIn?: string;
  /** The key count that it was defined with. */
  count?: SyntaxNode;
  /** node-redis: the function that turns a call's arguments into the script's. */
  transform?: SyntaxNode;
}

/** These give what their owner holds, or its SHA1. */
const KEEPS_OWNER =
  /^(?:Result|Val|unwrap|expect|clone|as_ref|as_str|to_?[sS]tring|get|Value|join|block|freeze|strip|trim|encode|getBytes|Load|LoadAsync|Hash|get_hash|getSha1|getScriptAsString|sha|hexdigest|digest|prepare_invoke|apply|also)$/;
/** These give what their one argument holds, or its SHA1. */
const KEEPS_ARGUMENT = /^(?:string|String|new|Lazy|lazy|sha1|sha1Hex|hexdigest|update|get_or_init|dedent|freeze)$/;
const SPRING_SETTERS = ['setScriptText', 'setLocation', 'setScriptSource'];
const BEAN = /@Bean\s[^{}]{0,200}?(?<![@\w])(\w+)\(/g;
const NO_VALUE = /^(?:null|nil|None|undefined|""|'')$/;

const functionNames = new WeakMap<Script, string[]>();

export class Tracer {
  private readonly known = new Map<SyntaxNode, Held | null>();
  private readonly scripts = new Map<HostFile, Map<SyntaxNode, Script>>();
  private depth = 0;

  constructor(
    private readonly values: Values,
    private readonly index: CallIndex,
  ) {}

  trace(node: SyntaxNode | undefined): Held | undefined {
    if (!node || this.depth > MAX_DEPTH) return undefined;
    if (!this.known.has(node)) {
      // A variable that is made from itself finds this.
      this.known.set(node, null);
      this.depth++;
      this.known.set(node, this.find(node) ?? null);
      this.depth--;
    }
    return this.known.get(node) ?? undefined;
  }

  /** What all the places that set a variable agree on. */
  ofWrites(writes: Write[]): Held | undefined {
    const [first, ...others] = writes.flatMap((write) => {
      const embedded = write.kind === 'declare' ? embeddedPath(write.node) : undefined;
      if (embedded) return [this.luaFile(embedded, write.node)];
      const value = write.values[0] ?? firstOfSeveral(write);
      if (write.kind === 'declare' || NO_VALUE.test(value?.text.slice(0, 10) ?? '')) return [];
      return [write.kind === 'set' ? (this.trace(value) ?? this.filledLater(write)) : undefined];
    });
    return others.every((other) => other?.script === first?.script) ? first : undefined;
  }

  /** The one library of the project that registers a function under the name that an expression gives. */
  registration(node: SyntaxNode | undefined): Held | undefined {
    const bytes = node && this.values.text(node);
    if (!bytes) return undefined;
    const functionName = toText(bytes);
    const words = [/#!lua/, /register_function/, wordPattern(functionName)];
    const hosts = [node.file, ...this.values.resolver.filesWith(node.file, words, 'project')];
    const [script, other] = [
      ...this.index.libraries(node.file.source.path),
      ...hosts.flatMap((file) => [...this.scriptsIn(file).values()]).filter((found) => isLibrary(found.bytes)),
    ].filter((library) =>
      cached(functionNames, library, () => inferSignature(library).functions.map(({ name }) => name)).includes(
        functionName,
      ),
    );
    return script && !other ? { script, functionName } : undefined;
  }

  private scriptsIn(file: HostFile): Map<SyntaxNode, Script> {
    return cached(this.scripts, file, () => {
      const found = mayHoldScripts(file.source) ? scriptsFoundIn(file, this.index.read) : [];
      // The trees of other files may be gone.
      const own = found.filter((entry) => entry.node.file === file);
      return new Map(own.map((entry) => [bare(entry.node), entry.script]));
    });
  }

  private find(wrapped: SyntaxNode): Held | undefined {
    const node = bare(wrapped);
    const script = this.scriptsIn(node.file).get(node);
    if (script) return script.host?.isFragment ? undefined : { script };
    if (node.role === 'function') return this.trace(resultOf(node));
    const call = callOf(node);
    const held = call ? this.ofCall(node, call) : this.ofName(node);
    if (held || (!call && node.type !== 'macro_invocation')) return held;
    const written = /\.lua\b/i.test(node.file.source.text) ? luaPathIn(node, this.values) : undefined;
    return this.luaFile(written ?? pathGivenToLoader(node, this.values), node);
  }

  private ofName(node: SyntaxNode): Held | undefined {
    const reference = referenceOf(node);
    if (!reference) return undefined;
    const { name, owner } = reference;
    if (owner && KEEPS_OWNER.test(name) && this.trace(owner)) return this.trace(owner);
    const definition = this.values.resolver.resolve(reference, node);
    if (definition?.writes.length && definition.writes.every(({ kind }) => kind === 'declare')) {
      // Java and Go set a field or a global by its plain name, which reads as a local of that function.
      const assigned = writesOf(definition.writes[0].node.file, name).filter(
        (write) => /^assignment/.test(write.node.type) && !write.isMember,
      );
      return (
        this.ofWrites([...definition.writes, ...assigned]) ?? (assigned.length > 0 ? undefined : this.bean(name, node))
      );
    }
    if (definition?.parameterOf) return this.ofParameter(name, node, definition.parameterOf);
    if (definition) {
      // In Java, Kotlin and Rust, a method may have the name of a field.
      const lists = [definition.reaching, definition.writes];
      const variables = lists.map((writes) => writes.filter((write) => write.node.role !== 'function'));
      const writes = variables.find(({ length }) => length > 0);
      const held = this.ofWrites(writes ?? definition.reaching);
      if (held || writes) return held;
    }
    if (!owner) return this.imported(name, node);
    // The owner's type is not known, as in `limiter.script`. The file may have only one field of that name.
    return this.ofWrites(
      writesOf(node.file, name).filter(
        (write) => write.node.role !== 'function' && (write.isMember || write.scope.role === 'class'),
      ),
    );
  }

  /** A callback is given the SHA1 that its call has loaded, and Spring gives a constructor or a setter its beans. */
  private ofParameter(name: string, node: SyntaxNode, func: SyntaxNode): Held | undefined {
    const around = callAround(func);
    const call = around && callOf(around);
    if (call?.name === 'then') return this.trace(call.owner);
    if (call && parametersOf(func)[1] === name) return this.loaded({ ...call, args: call.args.slice(0, -1) });
    const isInjected = func.type.startsWith('constructor') || /^@(?:Autowired|Inject)\b/.test(func.text.slice(0, 12));
    return isInjected ? this.bean(name, node) : undefined;
  }

  /** A bundler's `import text from './name.lua'`. */
  private imported(name: string, node: SyntaxNode): Held | undefined {
    const { source, language } = node.file;
    const modules = source.text.includes('.lua') ? language.imports(source.text) : [];
    const module = modules.find(({ local }) => local === name)?.module;
    return this.luaFile(/^.*\.lua(?=$|\?)/.exec(module ?? '')?.[0], node);
  }

  private loaded({ name, args }: Call): Held | undefined {
    return this.trace(formsOf(LOADS, name).flatMap((form) => bind(form, args, this.values)?.get('script') ?? [])[0]);
  }

  private ofCall(node: SyntaxNode, call: Call): Held | undefined {
    const { name, owner, args } = call;
    const callee = `${owner?.text.slice(-80).replace(/::|<.*>|\s/g, (mark) => (mark === '::' ? '.' : '')) ?? ''}.${name}`;
    for (const client of clientsFor(node.file.language.grammar)) {
      for (const form of formsOf(client.registers, callee)) {
        const bound = bind(form, args, this.values);
        const held = bound && this.registered(bound, client);
        if (bound) return held && { ...held, madeIn: node.file.source.path };
      }
    }
    const kept =
      this.loaded(call) ??
      (KEEPS_OWNER.test(name) ? this.trace(owner) : undefined) ??
      (KEEPS_ARGUMENT.test(name) && args.length === 1 ? this.trace(args[0].value) : undefined);
    if (kept || args.length > 0) return kept;
    // A function of the program may give the script. Looking in other files for each function would be slow.
    if (!/script|lua|sha/i.test(callee) && !lookUp(name, node)) return undefined;
    const [write, more] = this.values.resolver.resolve(call, node)?.reaching ?? [];
    return write && !more ? this.trace(write.values[0]) : undefined;
  }

  private registered(bound: Bound, client: Client): Held | undefined {
    const [definition] = bound.get('definition') ?? [];
    if (definition) return this.defined(definition, client);
    const held = this.trace(bound.get('script')?.[0]);
    return held && { script: held.script, client, count: bound.get('count')?.[0] };
  }

  /** `{ lua, numberOfKeys }` of ioredis, and `{ SCRIPT, NUMBER_OF_KEYS }` of node-redis. */
  defined(definition: SyntaxNode, client: Client): Held | undefined {
    const members = membersOf(definition, this.values);
    const script = this.trace(members?.get('lua') ?? members?.get('SCRIPT'))?.script;
    const count = members?.get('numberOfKeys') ?? members?.get('NUMBER_OF_KEYS');
    const transform = members?.get('parseCommand') ?? members?.get('transformArguments');
    return script && { script, client, count, transform };
  }

  /** Spring injects into a field the bean of its name, or else the only one, unless an annotation names another. */
  private bean(name: string, field: SyntaxNode): Held | undefined {
    const { file } = field;
    if (
      !/RedisScript/.test(this.values.declaredType(field) ?? '') ||
      /@Qualifier|@Resource\(|@Named/.test(file.source.text)
    )
      return undefined;
    const files = new Set([file, ...this.values.resolver.filesWith(file, [/@Bean\b/, /RedisScript/], 'project')]);
    const beans = [...files].flatMap((other) =>
      Array.from(other.source.text.matchAll(BEAN), ({ 1: bean }) => writesOf(other, bean))
        .flat()
        .filter(({ node }) => node.role === 'function' && /RedisScript/.test(node.text)),
    );
    return this.ofWrites(beans.length === 1 ? beans : beans.filter((bean) => bean.name === name));
  }

  /** Spring's `script.setLocation(...)`, after `script = new DefaultRedisScript<>()` or in Kotlin's `apply`. */
  private filledLater({ name, node, scope, values: [value] }: Write): Held | undefined {
    if (!value || !/^(?:new )?[\w.]*DefaultRedisScript\b/.test(value.text.slice(0, 100))) return undefined;
    const calls = [
      ...readsOf(node.file, name, scope).map(callAround),
      ...SPRING_SETTERS.flatMap((setter) => readsOf(node.file, setter, value)),
    ].flatMap((around) => (around && callOf(around)) ?? []);
    const given = calls.flatMap((call) => (SPRING_SETTERS.includes(call.name) ? call.args : []));
    return given.length === 1 ? this.trace(given[0].value) : undefined;
  }

  private luaFile(written: string | undefined, { file: { source } }: SyntaxNode): Held | undefined {
    const file = written && findLuaFile(written, source.path, () => this.index.luaFiles(source.path));
    const script = file ? this.index.load(file) : undefined;
    return script && { script };
  }
}

/** The call in Go's `sha, err := load()`, for `sha`. */
function firstOfSeveral({ node, name }: Write): SyntaxNode | undefined {
  const [targets, values] = node.operands;
  const isFirst = targets?.role === 'sequence' && referenceOf(targets.operands[0])?.name === name;
  return isFirst && node.file.language.grammar === 'go' ? values?.operands[0] : undefined;
}
