import type { Bytes } from '../bytes';
import { API } from '../lua/api';
import { parseLua } from '../lua/parse';

/** Far above any piece of a script. The parser's tracking of scopes is not linear. */
const MAX_OUTLINED_BYTES = 256 * 1024;

/** With fewer users, and fewer names from one helper, a shared name is more likely a mistake than a habit. */
const MIN_SHARING = 4;

/** How some Lua code could fit together with other code. */
export interface Outline {
  /** It ends in `return`, so nothing can follow it. */
  returns: boolean;
  /** The locals that code after it would see. */
  declares: string[];
  /** Those of them that it never uses itself. */
  unused: string[];
  /** The globals that it uses and that Redis lacks. */
  needs: string[];
}

/** There is none for code that does not parse. */
export function outlineOf(bytes: Bytes): Outline | undefined {
  if (bytes.length > MAX_OUTLINED_BYTES) return undefined;
  const mentions = new Map<string, number>();
  const parsed = parseLua(bytes, {
    scopes: true,
    onNode(node) {
      if (node.type === 'Identifier') mentions.set(node.name, (mentions.get(node.name) ?? 0) + 1);
    },
  });
  if ('problem' in parsed) return undefined;
  const { chunk } = parsed;
  const returns = chunk.body.at(-1)?.type === 'ReturnStatement';
  const declares = (returns ? [] : chunk.body).flatMap((statement) => {
    if (statement.type === 'LocalStatement') return statement.variables.map(({ name }) => name);
    const isLocalFunction = statement.type === 'FunctionDeclaration' && statement.isLocal;
    return isLocalFunction && statement.identifier?.type === 'Identifier' ? statement.identifier.name : [];
  });
  const needs = (chunk.globals ?? []).map(({ name }) => name).filter((name) => !API.has(name));
  return { returns, declares, unused: declares.filter((name) => mentions.get(name) === 1), needs };
}

/** Whether code is a whole script, which no other script is needed to make sense of. */
export function standsAlone(bytes: Bytes): boolean {
  const outline = outlineOf(bytes);
  return outline?.returns === true && outline.needs.length === 0;
}

export interface SharedNames<Part> {
  /** For each name, the part that declares it for others. */
  declaredIn: Map<string, Part>;
  /** The parts that use such names. It is empty unless enough is shared to show that a program joins the parts. */
  users: Set<Part>;
}

/** Finds the helpers among some parts: those that declare a name which they never use, and which another part needs. */
export function findSharedNames<Part>(parts: Part[], outline: (part: Part) => Outline | undefined): SharedNames<Part> {
  const outlines = parts.map((part) => ({ part, needs: [], unused: [], declares: [], ...outline(part) }));
  const needed = new Set(outlines.flatMap(({ needs }) => needs));
  const countShared = ({ unused }: Pick<Outline, 'unused'>): number => unused.filter((name) => needed.has(name)).length;
  const helpers = outlines.filter((helper) => countShared(helper) > 0);
  const declaredIn = new Map(helpers.flatMap(({ part, declares }) => declares.map((name) => [name, part] as const)));
  const users = outlines.filter(({ part, needs }) => needs.some((name) => (declaredIn.get(name) ?? part) !== part));
  const isJoined = users.length >= MIN_SHARING || helpers.some((helper) => countShared(helper) >= MIN_SHARING);
  return { declaredIn, users: new Set(isJoined ? users.map(({ part }) => part) : []) };
}
