// Finds the scripts of one parsed host file, and says where each one is and what it is called.
import { cached } from '../cached';
import { findSharedNames, outlineOf } from '../script/outline';
import type { HostString, Script } from '../script/script';
import type { ReadText } from '../script/source';
import { type Candidate, Candidates, identityOf, includesText } from './candidates';
import { hasUnknownStatements, withUnknownRest } from './holes';
import { JOINED_NAMES, MENTION, mayHoldScripts } from './mentions';
import { type HostFile, nodeAt, type SyntaxNode } from './syntax/tree';
import type { Write } from './syntax/variables';
import { spell } from './text/text';
import { commentAbove, literalAround } from './usage';

/** A script and the expression that makes it. */
export interface FoundScript {
  script: Script & { host: HostString };
  node: SyntaxNode;
  /** The variable, field or key that gets it, or the function that returns it. */
  holder?: Write;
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
  // Of the uses that give one text, such as `builder.length()` and `eval(builder)`, a whole script stands for all.
  distinct(own.filter(({ found, usage }) => found?.isWhole && !usage.isPart));
  for (const candidate of distinct(own)) places.set(candidate, candidate);
  for (const part of own) {
    const wholes = distinct(endWholes(part));
    if (wholes.length === 0 || (part.isUsedAsItIs && part.found?.isSelfContained)) continue;
    part.usage.isPart = true;
    const shown = wholes.filter(
      (whole) =>
        includesText(whole, part.text) && (whole.node.file === file || !mayHoldScripts(whole.node.file.source)),
    );
    if (shown.length > 0) replaced.add(part);
    for (const whole of shown) {
      const lastCode = whole.text.findLast((run) => run.kind === 'copy' && /\w/.test(spell([run])));
      const tail = lastCode ? [lastCode] : [];
      const isNameless = !whole.usage.holder && !MENTION.test(whole.node.text);
      const takesPlace = shown.length === 1 && isNameless && !whole.builtBy && includesText(part, tail);
      if (takesPlace || (whole.node.file !== file && includesText(part, tail))) places.set(whole, part);
    }
  }
  for (const part of replaced) places.delete(part);
  return places;
}

function describe(candidate: Candidate, place: Candidate, filesRead: string[]): HostString {
  const { holder, statement } = place.usage;
  // A text that is built by appends is placed where that is done.
  const built = place.builtBy ?? [];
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
    filesRead,
    isSentAsItIs: candidate.usage.isMarkedByCall,
    isRewritten: candidate.isRewritten,
    isFragment: candidate.usage.isPart || !candidate.found?.isWhole,
  };
}

/** The last search of each tree, so that the search for calls need not repeat it. */
const lastFound = new WeakMap<HostFile, FoundScript[]>();

/** Always searches, as another file may have changed a constant. */
export function findScriptsIn(file: HostFile, read?: ReadText): FoundScript[] {
  const found = search(file, read);
  lastFound.set(file, found);
  return found;
}

export function scriptsFoundIn(file: HostFile, read?: ReadText): FoundScript[] {
  return lastFound.get(file) ?? findScriptsIn(file, read);
}

/** In the order of their places. The nodes can be used until the next file is searched. */
function search(file: HostFile, read?: ReadText): FoundScript[] {
  const candidates = new Candidates(file, read);
  const { text } = file.source;
  for (const { index } of text.matchAll(new RegExp(MENTION, 'g'))) {
    const literal = literalAround(nodeAt(file, index));
    if (literal) candidates.visit(literal);
  }
  for (const { index, 0: match } of text.matchAll(JOINED_NAMES)) {
    const node = nodeAt(file, index + match.length - 1);
    const start = literalAround(node) ?? node.parent;
    if (start && /^(?:string|binary|interpolation|arguments)$/.test(start.role ?? '')) {
      candidates.visit(start.role === 'string' || start.role === 'binary' ? start : (start.operands[0] ?? start));
    }
  }

  const { filesRead } = candidates.resolver;
  const found = [...placeScripts(file, [...candidates.all.values()])]
    .flatMap(([candidate, place]) => {
      const { found: recognized, node, usage } = candidate;
      return recognized
        ? {
            script: { ...recognized.script, host: describe(candidate, place, filesRead) },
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
      entry.script.host.isFragment || (users.has(entry) && !hasUnknownStatements(entry.script))
        ? { ...entry, script: withUnknownRest(entry.script) }
        : entry,
    );
}
