import { randomUUID } from 'node:crypto';
import { cached } from '../../core/cached';
import type { RememberedInputs, State } from '../inputs/remembered';

/** What tells a script from the others in its host file. */
export interface ScriptTraits {
  /** Several scripts may share it. */
  name: string;
  sha: string;
  /** The word before its string. Version 0.1 stored inputs under that word and a number. */
  wordBefore: string;
}

interface KnownScript extends Pick<ScriptTraits, 'name' | 'sha'> {
  id: string;
  /** It was not in the file when we last looked. Its exact text brings it back, as after Undo or a checkout. */
  isGone?: boolean;
}

const PREFIX = 'scripts:';
/** For each file. The oldest are forgotten, with their inputs. */
const MAX_GONE = 50;

type KeyOf = (script: Pick<ScriptTraits, 'name' | 'sha'>, at: number) => string;

/** For each script, the known one that it surely is, if any. */
function match(known: KnownScript[], scripts: ScriptTraits[]): (KnownScript | undefined)[] {
  const matches: (KnownScript | undefined)[] = scripts.map(() => undefined);
  const matched = new Set<KnownScript>();
  /** Pairs a known script with a present one where no other, on either side, has their key. */
  const pairUp = (candidates: KnownScript[], keyOf: KeyOf): void => {
    const groups = new Map<string, { old: KnownScript[]; now: number[] }>();
    const groupOf = (key: string): { old: KnownScript[]; now: number[] } =>
      cached(groups, key, () => ({ old: [], now: [] }));
    for (const [at, old] of candidates.entries()) if (!matched.has(old)) groupOf(keyOf(old, at)).old.push(old);
    for (const [at, script] of scripts.entries()) if (!matches[at]) groupOf(keyOf(script, at)).now.push(at);
    for (const { old, now } of groups.values()) {
      if (old.length !== 1 || now.length !== 1) continue;
      matches[now[0]] = old[0];
      matched.add(old[0]);
    }
  };
  const lastSeen = known.filter(({ isGone }) => !isGone);
  // Only its place tells a script from an exact copy.
  if (lastSeen.length === scripts.length) pairUp(lastSeen, ({ name, sha }, at) => `${at} ${sha} ${name}`);
  pairUp(lastSeen, ({ name, sha }) => `${sha} ${name}`);
  pairUp(lastSeen, ({ sha }) => sha);
  pairUp(known, ({ sha }) => sha);
  // What is left has been edited.
  pairUp(lastSeen, ({ name }) => name);
  return matches;
}

/**
 * Gives the scripts of a host file ids that last through edits. A script that cannot be recognised gets a new id, so
 * it never runs with the inputs of another.
 */
export class ScriptIds {
  constructor(
    private readonly state: State,
    private readonly remembered: RememberedInputs,
  ) {}

  /** `scripts` are all that the file has now. */
  identify(file: string, scripts: ScriptTraits[]): string[] {
    const known = this.state.get<KnownScript[]>(PREFIX + file);
    const matches = match(known ?? [], scripts);
    const present = scripts.map(({ name, sha }, at) => ({ id: matches[at]?.id ?? randomUUID(), name, sha }));
    const ids = present.map(({ id }) => `${file}#${id}`);
    if (!known) this.migrateInputs(file, scripts, ids);
    const matched = new Set(matches);
    const gone = (known ?? []).filter((old) => !matched.has(old)).map((old) => ({ ...old, isGone: true }));
    for (const { id } of gone.splice(MAX_GONE)) this.remembered.forget(`${file}#${id}`);
    if (scripts.length > 0) this.state.update(PREFIX + file, [...present, ...gone]);
    return ids;
  }

  moveFile(from: string, to: string): void {
    const known = this.state.get(PREFIX + from);
    if (!known) return;
    this.state.update(PREFIX + to, known);
    this.state.update(PREFIX + from, undefined);
  }

  /** Takes over the inputs that version 0.1 stored. Where scripts share a word, it may have mixed them up. */
  private migrateInputs(file: string, scripts: ScriptTraits[], ids: string[]): void {
    for (const [at, script] of scripts.entries()) {
      const alike = scripts.filter(({ wordBefore }) => wordBefore === script.wordBefore);
      this.remembered.move(`${file}#${script.wordBefore}#${alike.indexOf(script) + 1}`, ids[at], alike.length > 1);
    }
  }
}
