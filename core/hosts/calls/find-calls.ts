// Finds the calls of scripts in a host file.
import { lineStartAt } from '../../script/lines';
import type { FileRange, Script, SourceFile } from '../../script/script';
import { scriptsFoundIn } from '../find';
import { holeNames } from '../holes';
import { languageOf } from '../languages/languages';
import { type Call, callOf, type Item, plainName } from '../syntax/expressions';
import { Resolver } from '../syntax/imports';
import { type HostFile, nodeAt, parseHostFile, releaseTrees, type SyntaxNode } from '../syntax/tree';
import { writesOf } from '../syntax/variables';
import { type HostUses, isExact, type Passed, type ScriptCall, type WrongForm } from './call';
import type { CallIndex } from './call-index';
import { type Client, clientsFor, formsOf, MARKERS, RAW_COMMAND } from './clients';
import { bind, passedBy } from './forms';
import { pastedValues } from './pasted';
import { receiverOf } from './receivers';
import { chainOf, commandChain, passedToObject, withoutCallback } from './registered';
import { type Held, Tracer } from './trace';
import { bare, rangeOf, Values } from './values';

/** A call that is linked to its script. `subject` is the expression that gives the script. */
interface Link {
  held: Held;
  client: Client;
  subject: SyntaxNode;
  passed: Passed;
}

class CallFinder {
  readonly values: Values;
  private readonly tracer: Tracer;
  private readonly registeredNames: Map<string, string[]>;

  constructor(
    private readonly file: HostFile,
    private readonly index: CallIndex,
    hasCalls: boolean,
  ) {
    this.values = new Values(new Resolver(file, index.read));
    this.tracer = new Tracer(this.values, index);
    this.registeredNames = hasCalls ? index.registeredNames(file.source) : new Map();
  }

  /** The call whose method's name is at an offset. */
  callAt(offset: number): ScriptCall | undefined {
    const name = nodeAt(this.file, offset);
    let node = name.parent;
    while (node && /^(?:member|name|group|string)$/.test(node.role ?? '')) node = node.parent;
    const call = node?.role === 'call' ? callOf(node) : undefined;
    if (!node || !call || !name.text.startsWith(call.name) || node.raw.hasError) return undefined;
    const link = this.link(node, call, name);
    if (!link) return undefined;
    const { source } = this.file;
    // A pipeline has many calls in one chain. In Rust, the whole chain is one call.
    const isInChain = call.owner && callOf(call.owner) && this.file.language.grammar !== 'rust';
    const start = isInChain && lineStartAt(source.text, name.start) > node.start ? name.start : node.start;
    const end = start + source.text.slice(start, name.end).search(/[\r\n]|$/);
    return {
      ...link.passed,
      script: link.held.script,
      functionName: link.held.functionName,
      source,
      head: { file: source.path, start, end },
      subject: rangeOf(link.subject),
      client: link.client.name,
      reads: [source.path, link.held.madeIn ?? source.path, ...link.held.script.sources.map(({ path }) => path)],
    };
  }

  private link(node: SyntaxNode, call: Call, name: SyntaxNode): Link | undefined {
    if (call.name === 'register_script') {
      const outer = node.parent && callOf(node.parent);
      return outer && this.called(this.tracer.trace(node), outer, name);
    }
    if (call.name === 'cmd' || call.name === 'sendCommand') {
      const words =
        call.name === 'cmd' ? commandChain(node, call)?.args : call.args[0] && this.values.items(call.args[0].value);
      return words && this.sent({ ...call, args: words });
    }
    return this.sent(call) ?? this.onObject(call) ?? this.byName(call, name);
  }

  /** `connection.eval(script, ...)`. */
  private sent(call: Call): Link | undefined {
    const sends = (client: Client): string[] => formsOf(client.sends, call.name);
    const isRaw =
      sends(RAW_COMMAND).length > 0 && call.args.slice(0, 2).some(({ value }) => MARKERS.eval.test(value.text));
    const args = withoutCallback(call);
    const words = isRaw ? call.args.slice(0, 2).map(({ value }) => value.text) : [call.name];
    const isFunction = words.some((word) => /^\W?fcall/i.test(word));
    const trace = (node?: SyntaxNode): Held | undefined =>
      isFunction ? this.tracer.registration(node) : this.tracer.trace(node);
    // Telling the client may read other files, so first some form must find a script.
    const forms = (isRaw ? [RAW_COMMAND] : clientsFor(this.file.language.grammar)).flatMap((client) =>
      sends(client).length > 0 ? [...sends(client), ...(client.misreads?.forms ?? [])] : [],
    );
    const places = new Set(forms.map((form) => form.split(' ').findIndex((word) => word.startsWith('script'))));
    const mayBeScript = ({ key, value }: Item, at: number): boolean =>
      key === 'script' || (places.has(at) && !/^(?:ctx|\w*\.?Mode\.\w+)$/.test(value.text.slice(0, 40)));
    if (!args.some((arg, at) => mayBeScript(arg, at) && trace(arg.value))) return undefined;
    const receiver = receiverOf(call, this.values, this.index);
    const attempt = (client: Client, forms: string[]): Link | undefined => {
      for (const form of forms) {
        const bound = bind(form, args, this.values);
        const [subject] = bound?.get('script') ?? [];
        const held = trace(subject);
        const hasList = !client.spreads && bound?.get('...all')?.some(({ role }) => role === 'list');
        if (!bound || !held || hasList) continue;
        return { held, client, subject, passed: passedBy(bound, client, this.values, held.script.parameters) };
      }
      return undefined;
    };
    for (const client of !receiver ? [] : isRaw ? [RAW_COMMAND] : receiver.clients) {
      const link = attempt(client, sends(client));
      // With no import to go by, a bare `eval(script)` or `eval(script, list)` may be any wrapper's.
      if (
        link &&
        (receiver?.isCertain ||
          args.length > 2 ||
          link.passed.keys.items.length > 0 ||
          client.mark.test(this.file.source.text))
      )
        return link;
    }
    const [client] = receiver?.isCertain && !isRaw && !isFunction ? receiver.clients : [];
    const misread = client?.misreads && sends(client).length > 0 ? attempt(client, client.misreads.forms) : undefined;
    if (misread) misread.passed.wrongForm = wrongForm(misread, args.at(-1)?.value ?? misread.subject);
    return misread;
  }

  /** `script.Run(...)`. */
  private onObject(call: Call): Link | undefined {
    const { owner, name } = call;
    const clients = clientsFor(this.file.language.grammar);
    if (!owner || clients.every(({ runs }) => formsOf(runs, name).length === 0)) return undefined;
    const chain = this.file.language.grammar === 'rust' ? chainOf(owner, this.values) : undefined;
    // Following the owner may read other files, so first the arguments must fit.
    const forms = clients.flatMap(({ runs }) => formsOf(runs, name));
    if (!forms.some((form) => bind(form, call.args, this.values))) return undefined;
    const subject = chain?.subject ?? owner;
    const held = this.tracer.trace(subject);
    const passed = held?.client && (chain?.passed ?? passedToObject(held, held.client, name, call, this.values));
    return held?.client && passed ? { held, client: held.client, subject, passed } : undefined;
  }

  /** `release(keys=...)` in redis-py, and `redis.release(...)` in ioredis and node-redis. */
  private byName(call: Call, subject: SyntaxNode): Link | undefined {
    if (!this.registeredNames.has(call.name) && !this.registeredNames.has(call.name.replace(/Buffer$/, '')))
      return undefined;
    const callee = subject.enclosing('call')?.operands[0];
    const held = this.file.language.grammar === 'python' ? this.tracer.trace(callee) : this.command(call);
    return this.called(held, call, subject);
  }

  private called(held: Held | undefined, call: Call, subject: SyntaxNode): Link | undefined {
    const passed = held?.client && passedToObject(held, held.client, '', call, this.values);
    return held?.client && passed ? { held, client: held.client, subject, passed } : undefined;
  }

  /** The script that a JavaScript client has been given under a method's name. */
  private command(call: Call): Held | undefined {
    const name = this.registeredNames.has(call.name) ? call.name : call.name.replace(/Buffer$/, '');
    const [path, other] = this.registeredNames.get(name) ?? [];
    const source = path === this.file.source.path ? this.file.source : path && this.index.source(path);
    const language = source && languageOf(path);
    if (!language || other) return undefined;
    const file = parseHostFile(source, language);
    const definitions = [...source.text.matchAll(new RegExp(`defineCommand\\(\\s*['"\`]${name}['"\`]`, 'g'))].flatMap(
      ({ index }) => nodeAt(file, index).enclosing('call') ?? [],
    );
    const [definition, second] = definitions;
    // The connection that the command is defined on needs no other sign of what it is.
    const isSameOwner =
      definition && call.owner && plainName(bare(call.owner)) === plainName(callOf(definition)?.owner ?? definition);
    const isOnClient =
      (isSameOwner && file === this.file) || receiverOf({ ...call, name: '' }, this.values, this.index)?.isNamed;
    if (second || !isOnClient) return undefined;
    if (definition) return this.tracer.trace(definition);
    const writes = writesOf(file, name).filter(
      ({ node, owner }) => owner === 'scripts' || node.text.includes('defineScript('),
    );
    // ioredis's `scripts` option holds the definitions themselves.
    const [ioredis] = clientsFor(language.grammar);
    const option = writes.length === 1 && writes[0].values[0]?.role === 'list' ? writes[0].values[0] : undefined;
    return option ? this.tracer.defined(option, ioredis) : this.tracer.ofWrites(writes);
  }
}

/** For a call in another client's form. It is rewritten only where that needs no change of a value's type. */
function wrongForm({ client, subject, passed: { keys, args, count } }: Link, last: SyntaxNode): WrongForm {
  const message = `This is another client's way to call a script. After the script, ${client.name} takes ${client.misreads?.usage}.`;
  const range: FileRange = {
    ...rangeOf(subject),
    start: subject.end,
    end: (last.parent?.role === 'item' ? last.parent : last).end,
  };
  const inputs = [...keys.items, ...args.items];
  const isInPlace = inputs.every(
    (input) => input.range.file === range.file && range.start < input.range.start && input.range.end <= range.end,
  );
  const isWhole =
    isExact(keys) && isExact(args) && isInPlace && (count?.value ?? keys.items.length) === keys.items.length;
  const hasComment = /\/[/*]|#(?!\{)/.test(subject.file.source.text.slice(range.start, range.end));
  if (!isWhole || hasComment || inputs.length === 0) return { message };
  const [keyCodes, argCodes] = [keys, args].map(({ items }) => items.map(({ code }) => code));
  const texts: Record<string, string> = {
    'node-redis': `{ keys: [${keyCodes.join(', ')}], arguments: [${argCodes.join(', ')}] }`,
    'redis-rb': `keys: [${keyCodes.join(', ')}], argv: [${argCodes.join(', ')}]`,
    phpredis: `[${[...keyCodes, ...argCodes].join(', ')}], ${keyCodes.length}`,
  };
  const text = texts[client.name] ?? [keyCodes.length, ...keyCodes, ...argCodes].join(', ');
  // A count may be for node-redis before version 4, and a PHP connection may be either client's.
  return { message, rewrite: { range, text: `, ${text}`, certain: /^(?:ioredis|redis-py)$/.test(client.name) } };
}

/**
 * `scripts` are the file's own, for the values that are pasted into them. They must have just been found, as that
 * search's tree is used again.
 */
export function findHostUses(source: SourceFile, scripts: Script[], index: CallIndex): HostUses {
  const language = languageOf(source.path);
  if (scripts.length > 0) index.noteScriptsIn(source.path);
  const offsets = index.callOffsets(source);
  const hasHoles = scripts.some((script) => holeNames(script).length > 0);
  if (!language || (offsets.length === 0 && !hasHoles)) return { source, calls: [], pasted: [] };
  const file = parseHostFile(source, language);
  releaseTrees();
  const finder = new CallFinder(file, index, offsets.length > 0);
  const found = hasHoles ? scriptsFoundIn(file, index.read) : [];
  return {
    source: file.source,
    calls: [...new Set(offsets)].flatMap((offset) => finder.callAt(offset) ?? []),
    pasted: found.flatMap((script) => (script.node.file === file ? pastedValues(script, finder.values) : [])),
  };
}
