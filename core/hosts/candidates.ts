// Follows each string that mentions Redis's Lua to the scripts that the program builds from it.
import { cached } from '../cached';
import { lineStartAt } from '../script/lines';
import type { ReadText } from '../script/source';
import { MENTION } from './mentions';
import { type Recognized, recognizeScript } from './recognize';
import { isRewritten } from './rewriting';
import { callAround, callOf, itemAddedTo, listAddedTo, type Reference, referenceOf } from './syntax/expressions';
import { Resolver, wordPattern } from './syntax/imports';
import { isStatement, mutationsOf } from './syntax/mutations';
import type { HostFile, SyntaxNode } from './syntax/tree';
import { type Definition, readsOf, type Write, writeOfValue } from './syntax/variables';
import { Evaluator } from './text/evaluate';
import { changedAt, placeOf, spell, type Text } from './text/text';
import { documentationKind, literalAround, type Usage, usageOf, wholeExpression } from './usage';

/** A string that is passed on through more variables than this is not followed further. */
const MAX_DEPTH = 50;

/** A string expression, which may be a script or a part of one. */
export interface Candidate {
  node: SyntaxNode;
  text: Text;
  usage: Usage;
  found?: Recognized;
  /** The program uses it as it is. */
  isUsedAsItIs: boolean;
  /** The program gives it to code that rewrites it. */
  isRewritten?: boolean;
  /** The scripts that the program makes from it. */
  wholes: Candidate[];
  /** For the use of a variable that is built by appends: those, after its first value. */
  builtBy?: Write[];
}

interface Read {
  read: SyntaxNode;
  reference?: Reference;
  definition: Definition;
}

const identities = new WeakMap<Text, string>();

/** Equal for two expressions that give the same text from the same places. */
export function identityOf({ text }: Candidate): string {
  return cached(
    identities,
    text,
    () => `${text.find(({ kind }) => kind === 'copy')?.start} ${text.length} ${spell(text)}`,
  );
}

export function includesText(whole: Candidate, part: Text): boolean {
  const own = part.findLast(({ kind, start, end }) => kind === 'copy' && end > start);
  return (
    !own ||
    whole.text.some(
      (run) => run.kind === 'copy' && run.source === own.source && run.start < own.end && own.start < run.end,
    )
  );
}

function isVisibleElsewhere({ scope, node }: Write): boolean {
  const lineStart = lineStartAt(node.file.source.text, node.start);
  const declaration = node.file.source.text.slice(Math.max(lineStart, node.start - 100), node.start + 10);
  return scope.role !== 'function' && !/\bprivate\b/.test(declaration);
}

export class Candidates {
  readonly all = new Map<SyntaxNode, Candidate>();
  private readonly wholes = new Map<SyntaxNode, SyntaxNode>();
  private readonly reads = new Map<SyntaxNode, Map<string, Read[]>>();
  readonly resolver: Resolver;
  private readonly evaluator: Evaluator;

  constructor(
    private readonly file: HostFile,
    read?: ReadText,
  ) {
    this.resolver = new Resolver(file, read);
    this.evaluator = new Evaluator(this.resolver);
  }

  /** Takes in the largest string expression that a node is a part of. */
  visit(part: SyntaxNode, depth = 0, isVariable = false): Candidate {
    const givesText = (call: SyntaxNode): boolean => this.evaluator.text(call).some(({ kind }) => kind !== 'hole');
    const node = wholeExpression(part, givesText, this.wholes);
    const known = this.all.get(node);
    if (known) return known;
    const candidate: Candidate = {
      node,
      text: this.evaluator.text(node),
      usage: usageOf(node),
      isUsedAsItIs: false,
      wholes: [],
    };
    this.all.set(node, candidate);
    const documentation = documentationKind(node);
    if (!MENTION.test(spell(candidate.text)) || documentation === 'prose') return candidate;
    if (documentation === 'script') {
      candidate.usage.isMarked = true;
      candidate.text = changedAt(placeOf(node), candidate.text);
    }
    candidate.isRewritten = isRewritten(node, this.resolver);
    const holder = candidate.usage.holder ?? this.listAround(node);
    const uses = holder && depth < MAX_DEPTH ? this.followUses(candidate, holder, node.file, depth) : [];
    // A plain use of a variable is not a script of its own.
    if (isVariable && node === part) return candidate;
    candidate.found = recognizeScript(this.file, candidate.text, candidate.usage);
    if (candidate.found?.mayBeUnfinished && candidate.wholes.length === 0 && depth < MAX_DEPTH) {
      this.complete(candidate, holder, uses, depth);
    }
    return candidate;
  }

  /** The variable of the list that a string is put into, as it may be joined to the other items later. */
  private listAround(node: SyntaxNode): Write | undefined {
    if (node.parent?.role === 'list') return writeOfValue(node.parent);
    const list = listAddedTo(node);
    const reference = list && referenceOf(list);
    return reference && this.resolver.resolve(reference, list)?.reaching[0];
  }

  /** Looks further for the rest of a string that is no whole script by itself. */
  private complete(candidate: Candidate, holder: Write | undefined, uses: Candidate[], depth: number): void {
    const { node, usage, found } = candidate;
    const isShared = holder && isVisibleElsewhere(holder) && node.file === this.file && !usage.isMarkedByCall;
    const words = isShared
      ? [
          holder.name,
          ...(holder.isMember && holder.owner && !/^(?:_?M|exports)$/.test(holder.owner) ? [holder.owner] : []),
        ]
      : [];
    const others = isShared ? this.resolver.filesWith(this.file, words.map(wordPattern), 'project') : [];
    for (const other of others) uses.push(...this.followUses(candidate, holder as Write, other, depth));
    for (const use of [candidate, ...uses]) {
      // A function of the program may take it, and give back a longer text.
      const call = found?.isSelfContained || use.usage.isPart || use.usage.isRun ? undefined : callAround(use.node);
      const whole =
        call && this.evaluator.text(call).length > candidate.text.length ? this.visit(call, depth + 1) : undefined;
      if (whole?.found && includesText(whole, candidate.text)) candidate.wholes.push(whole);
    }
    if (candidate.wholes.length > 0) return;
    if (!found?.isSelfContained) usage.isPart ||= uses.some((use) => use.usage.isPart);
    // It calls a function that the project keeps as text, so the program puts that before it in some way.
    if (found?.missingFunctions.some((name) => this.resolver.hasLuaFunction(this.file, name))) {
      candidate.text = changedAt(placeOf(node), candidate.text);
    }
    candidate.found = recognizeScript(this.file, candidate.text, usage, holder !== undefined && !usage.isMarkedByCall);
  }

  /** Each of the strings that are added to one builder or list asks for these. */
  private readsWithDefinitions(file: HostFile, { name, scope, isMember }: Write): Read[] {
    const within = scope.role === 'function' && !isMember ? scope : file.root;
    return cached(
      cached(this.reads, within, () => new Map()),
      name,
      () =>
        readsOf(file, name, within).flatMap((read) => {
          const reference = callOf(read) ?? referenceOf(read);
          const definition = itemAddedTo(read) ? undefined : this.resolver.resolve(reference ?? { name }, read);
          return definition ? { read, reference, definition } : [];
        }),
    );
  }

  /** Notes what a file makes of a variable's text, and gives the places that take the text as it is. */
  private followUses(candidate: Candidate, holder: Write, file: HostFile, depth: number): Candidate[] {
    const plainUses: Candidate[] = [];
    for (const { read, reference, definition } of this.readsWithDefinitions(file, holder)) {
      if (!definition.writes.includes(holder)) continue;
      const { reaching } = definition;
      // A later assignment has taken the place of this one.
      if (reaching.length > 0 && !reaching.includes(holder)) continue;
      const start = reference ? read : literalAround(read);
      if (!start || /import|export|use_/.test(start.parent?.type ?? '')) continue;
      const mutations = reaching.length > 0 ? mutationsOf(reaching[0]) : [];
      if (mutations.includes(read) && isStatement(callAround(read))) continue;
      const isVariable = reference !== undefined && reaching.length <= 1 && mutations.length === 0;
      const use = this.visit(start, depth + 1, isVariable);
      if (
        reaching.length + mutations.length > 1 &&
        reaching[0].node.file === file &&
        this.evaluator.text(start).length === use.text.length
      )
        use.builtBy = reaching;
      if ((isVariable && use.node === start) || identityOf(use) === identityOf(candidate)) {
        use.found = undefined;
        plainUses.push(use);
        candidate.isRewritten ||= use.isRewritten ?? isRewritten(use.node, this.resolver);
        candidate.usage.isMarked ||= use.usage.isMarked;
        candidate.usage.isMarkedByCall ||= use.usage.isMarkedByCall;
        candidate.isUsedAsItIs ||=
          use.isUsedAsItIs || (use.wholes.length === 0 && !use.usage.isPart && !!callAround(use.node));
        candidate.wholes.push(...use.wholes);
      } else if (use.found) candidate.wholes.push(use);
    }
    return plainUses;
  }
}
