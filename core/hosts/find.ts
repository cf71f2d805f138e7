// Finds the scripts of one parsed host file: each string that mentions Redis's Lua, and what is built from it.
import { cached } from '../cached';
import { findSharedNames, outlineOf, standsAlone } from '../script/outline';
import type { HostString, Script } from '../script/script';
import type { ReadText } from '../script/source';
import { withUnknownRest } from './holes';
import { JOINED_NAMES, MENTION, mayHoldScripts } from './mentions';
import { type Recognized, recognizeScript } from './recognize';
import { callOf, referenceOf } from './syntax/expressions';
import { Resolver, wordPattern } from './syntax/imports';
import { type HostFile, nodeAt, type SyntaxNode } from './syntax/tree';
import { readsOf, type Write, writeOfValue } from './syntax/variables';
import { Evaluator } from './text/evaluate';
import { spell, type Text } from './text/text';
import { commentAbove, isDocumentation, literalAround, type Usage, usageOf, wholeExpression } from './usage';

/** A string that is passed on through more variables than this is not followed further. */
const MAX_DEPTH = 50;

/** A string expression, which may be a script or a part of one. */
interface Candidate {
  node: SyntaxNode;
  text: Text;
  usage: Usage;
  found?: Recognized;
  /** The program uses it as it is. */
  isUsedAsItIs: boolean;
  /** The scripts that the program makes from it. */
  wholes: Candidate[];
  /** For the use of a variable that is built by appends: those, after its first value. */
  builtBy?: Write[];
}

/** A script and the expression that makes it. */
export interface FoundScript {
  script: Script & { host: HostString };
  node: SyntaxNode;
  /** The variable, field or key that gets it, or the function that returns it. */
  holder?: Write;
}

/** Equal for two expressions that give the same text from the same places. */
function identityOf({ text }: Candidate): string {
  return `${text.find(({ kind }) => kind === 'copy')?.start} ${text.length} ${spell(text)}`;
}

function includesText(whole: Candidate, part: Text): boolean {
  const own = part.findLast(({ kind, start, end }) => kind === 'copy' && end > start);
  return (
    !own ||
    whole.text.some(
      (run) => run.kind === 'copy' && run.source === own.source && run.start < own.end && own.start < run.end,
    )
  );
}

class Finder {
  readonly candidates = new Map<SyntaxNode, Candidate>();
  private readonly wholes = new Map<SyntaxNode, SyntaxNode>();
  private readonly resolver: Resolver;
  private readonly evaluator: Evaluator;

  constructor(
    private readonly file: HostFile,
    read?: ReadText,
  ) {
    this.resolver = new Resolver(file, read);
    this.evaluator = new Evaluator(this.resolver);
  }

  /** Takes in the largest string expression that a node is a part of. */
  visit(part: SyntaxNode, depth = 0): Candidate {
    // Literals of one chain lead to the same expression, which is found only once.
    const node = wholeExpression(
      part,
      (call) => this.evaluator.text(call).some(({ kind }) => kind !== 'hole'),
      this.wholes,
    );
    const known = this.candidates.get(node);
    if (known) return known;
    const candidate: Candidate = {
      node,
      text: this.evaluator.text(node),
      usage: usageOf(node),
      isUsedAsItIs: false,
      wholes: [],
    };
    this.candidates.set(node, candidate);
    // An item of a list may be joined to the others later.
    const holder = candidate.usage.holder ?? (node.parent?.role === 'list' ? writeOfValue(node.parent) : undefined);
    if (!MENTION.test(spell(candidate.text)) || isDocumentation(node)) return candidate;
    if (holder && depth < MAX_DEPTH) this.followUses(candidate, holder, node.file, depth);
    const recognize = (): Recognized | undefined => recognizeScript(this.file, candidate.text, candidate.usage);
    candidate.found = recognize();
    // What is not a whole script by itself may be completed or filled in by another file.
    const isShared = holder && holder.scope.role !== 'function' && node.file === this.file && depth < MAX_DEPTH;
    if (isShared && !candidate.isUsedAsItIs && candidate.wholes.length === 0 && candidate.found?.mayBeUnfinished) {
      for (const other of this.resolver.filesWith(this.file, [wordPattern(holder.name)], 'project').slice(0, 20)) {
        this.followUses(candidate, holder, other, depth);
      }
      candidate.found = recognize();
    }
    return candidate;
  }

  private followUses(candidate: Candidate, holder: Write, file: HostFile, depth: number): void {
    for (const read of readsOf(
      file,
      holder.name,
      holder.scope.role === 'function' && !holder.isMember ? holder.scope : file.root,
    )) {
      const reference = callOf(read) ?? referenceOf(read);
      const definition = this.resolver.resolve(reference ?? { name: holder.name }, read);
      if (!definition?.writes.includes(holder)) continue;
      // A later assignment has taken its place.
      if (
        definition.reaching.length > 0 &&
        !definition.reaching.includes(holder) &&
        definition.reaching[0].values.every((value) => !value.text.includes(holder.name))
      )
        continue;
      const start = reference ? read : literalAround(read);
      if (!start || /import|export|use_/.test(start.parent?.type ?? '')) continue;
      const use = this.visit(start, depth + 1);
      if (definition.reaching.length > 1 && definition.reaching[0].node.file === file)
        use.builtBy = definition.reaching;
      const isPlainUse = reference && use.node === start && definition.reaching.length <= 1;
      if (isPlainUse || identityOf(use) === identityOf(candidate)) {
        use.found = undefined;
        candidate.usage.isMarked ||= use.usage.isMarked;
        candidate.usage.isPart ||= use.usage.isPart;
        candidate.isUsedAsItIs ||= use.wholes.length === 0 && use.usage.isMarked;
        candidate.wholes.push(...use.wholes);
      } else if (use.found) candidate.wholes.push(use);
    }
  }
}

function endWholes(candidate: Candidate, seen: Set<Candidate> = new Set()): Candidate[] {
  return candidate.wholes.flatMap((whole) => {
    if (seen.has(whole)) return [];
    seen.add(whole);
    const further = endWholes(whole, seen);
    return further.length > 0 && !whole.isUsedAsItIs ? further : [whole, ...further];
  });
}

/** Where a script is said to be: at its own expression, or at the variable that holds its last lines of Lua. */
function placeScripts(file: HostFile, candidates: Candidate[]): Map<Candidate, Candidate> {
  const firsts = new Map<string, Candidate>();
  const distinct = (list: Candidate[]): Candidate[] => [
    ...new Set(list.map((item) => cached(firsts, identityOf(item), () => item))),
  ];
  const places = new Map<Candidate, Candidate>();
  const own = candidates
    .filter(({ node, found }) => found && node.file === file)
    .sort((a, b) => a.node.start - b.node.start);
  const replaced = new Set<Candidate>();
  for (const candidate of distinct(own)) places.set(candidate, candidate);
  for (const part of own) {
    const wholes = distinct(endWholes(part));
    if (wholes.length === 0 || (part.isUsedAsItIs && standsAlone(part.found?.script.bytes ?? ''))) continue;
    part.usage.isPart = true;
    const shown = wholes.filter(
      (whole) =>
        includesText(whole, part.text) && (whole.node.file === file || !mayHoldScripts(whole.node.file.source)),
    );
    if (shown.length > 0) replaced.add(part);
    for (const whole of shown) {
      const tail = whole.text.filter((run) => run.kind === 'copy' && /\w/.test(spell([run]))).slice(-1);
      const isNameless = !whole.usage.holder && !MENTION.test(whole.node.text);
      const takesPlace = shown.length === 1 && isNameless && !whole.builtBy && includesText(part, tail);
      if (takesPlace || (whole.node.file !== file && includesText(part, tail))) places.set(whole, part);
    }
  }
  for (const part of replaced) places.delete(part);
  return places;
}

function describe(candidate: Candidate, place: Candidate): HostString {
  const { holder, statement } = place.usage;
  // A text that is built by appends is placed where that is done.
  const built = holder ? [] : (place.builtBy ?? []);
  const first = built.at(0)?.node;
  const [name, ...otherNames] = new Set([
    ...built.map((write) => write.name),
    ...place.usage.names,
    ...candidate.usage.names,
  ]);
  const ownRuns = candidate.text.filter(
    ({ source, start }) => source === place.node.file.source && start >= place.node.start,
  );
  // The text of a heredoc comes after its expression.
  const end = /<<[~-]?['"]?\w/.test(place.node.text.slice(0, 200))
    ? ownRuns.reduce((last, run) => Math.max(last, run.end), 0)
    : 0;
  const comments = [
    commentAbove(first ?? statement),
    holder?.node.role === 'function' ? commentAbove(holder.node) : '',
  ];
  return {
    name,
    otherNames,
    start: (first ?? place.node).start,
    end: built.at(-1)?.node.end ?? Math.max(place.node.end, end),
    statementStart: (first ?? statement).start,
    comment: comments.find((comment) => /(?:KEYS|ARGV)\[/.test(comment)),
    parameters: candidate.found?.parameters,
    isFragment: candidate.usage.isPart || !candidate.found?.isWhole,
  };
}

/** In the order of their places. The nodes can be used until the next file is searched. */
export function findScriptsIn(file: HostFile, read?: ReadText): FoundScript[] {
  const finder = new Finder(file, read);
  const { text } = file.source;
  for (const { index } of text.matchAll(new RegExp(MENTION, 'g'))) {
    const literal = literalAround(nodeAt(file, index));
    if (literal) finder.visit(literal);
  }
  for (const { index, 0: match } of text.matchAll(JOINED_NAMES)) {
    const node = nodeAt(file, index + match.length - 1);
    const start = literalAround(node) ?? node.parent;
    if (start && /^(?:string|binary|interpolation|arguments)$/.test(start.role ?? '')) {
      finder.visit(start.role === 'string' || start.role === 'binary' ? start : (start.operands[0] ?? start));
    }
  }

  const found = [...placeScripts(file, [...finder.candidates.values()])]
    .flatMap(([candidate, place]) => {
      const { found: recognized, node, usage } = candidate;
      return recognized
        ? {
            script: { ...recognized.script, host: describe(candidate, place) },
            node,
            holder: usage.holder ?? place.usage.holder,
          }
        : [];
    })
    .sort((a, b) => a.script.host.start - b.script.host.start || b.script.host.end - a.script.host.end);
  // Strings that use each other's locals are joined somewhere that we cannot see.
  const hasParts = found.some(({ script }) => script.host.isFragment);
  const { users } = findSharedNames(hasParts ? found : [], ({ script }) => outlineOf(script.bytes));
  let outer: SyntaxNode | undefined;
  return found
    .filter(({ node, script }) => {
      // A string in a choice within another script's text is a part of that script.
      if (script.host.isFragment && outer?.contains(node)) return false;
      outer = node;
      return true;
    })
    .map((entry) =>
      entry.script.host.isFragment || users.has(entry) ? { ...entry, script: withUnknownRest(entry.script) } : entry,
    );
}
