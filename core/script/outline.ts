import type { Bytes } from '../bytes';
import { isApiGlobal } from '../lua/api';
import { parseLua } from '../lua/parse';

/** Far above any piece of a script. The parser's tracking of scopes is not linear. */
const MAX_OUTLINED_BYTES = 256 * 1024;

/** A part that also runs commands counts as a helper only if it shares this many names, or has this many users. */
const MIN_SHARING = 4;

/** How some Lua code could fit together with other code. */
export interface Outline {
  /** It ends in `return`, so nothing can follow it. */
  returns: boolean;
  /** It only declares and assigns, and runs no command. */
  onlyDefines: boolean;
  /** The locals that code after it would see. */
  declares: string[];
  /** Those of them that it never uses itself. */
  unused: string[];
  /** The globals that it uses and that Redis lacks. */
  needs: string[];
}

/** A keystroke asks twice: for the script, and for its file among the others of its folder. */
let latest: { bytes: Bytes; outline?: Outline } | undefined;

/** There is none for code that does not parse. */
export function outlineOf(bytes: Bytes): Outline | undefined {
  if (latest?.bytes !== bytes) latest = { bytes, outline: readOutline(bytes) };
  return latest.outline;
}

function readOutline(bytes: Bytes): Outline | undefined {
  if (bytes.length > MAX_OUTLINED_BYTES) return undefined;
  const mentions = new Map<string, number>();
  /** Where the commands start that are in no function. */
  const commands: number[] = [];
  const parsed = parseLua(bytes, {
    scopes: true,
    onNode(node) {
      if (node.type === 'Identifier') mentions.set(node.name, (mentions.get(node.name) ?? 0) + 1);
      else if (node.type === 'CallExpression' && /^\w+\.p?call$/.test(bytes.slice(...node.base.range)))
        commands.push(node.range[0]);
      else if (node.type === 'FunctionDeclaration') while ((commands.at(-1) ?? -1) >= node.range[0]) commands.pop();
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
  const needs = (chunk.globals ?? []).map(({ name }) => name).filter((name) => !isApiGlobal(name));
  const onlyDefines =
    commands.length === 0 &&
    chunk.body.every(({ type }) => /^(?:Local|Assignment)Statement$|^FunctionDeclaration$/.test(type));
  return { returns, onlyDefines, declares, unused: declares.filter((name) => mentions.get(name) === 1), needs };
}

/** Whether code is a whole script, which no other script is needed to make sense of. */
export function standsAlone(bytes: Bytes): boolean {
  const outline = outlineOf(bytes);
  return outline?.returns === true && outline.needs.length === 0;
}

export interface SharedNames<Part> {
  /** For each name, the part that declares it for others. */
  declaredIn: Map<string, Part>;
  /** The parts that use such names. */
  users: Set<Part>;
}

/** Finds the helpers among some parts: those that declare a name which another part needs, and have no use for it. */
export function findSharedNames<Part>(parts: Part[], outline: (part: Part) => Outline | undefined): SharedNames<Part> {
  const outlines = parts.map((part) => ({
    part,
    needs: [] as string[],
    unused: [] as string[],
    declares: [],
    onlyDefines: false,
    ...outline(part),
  }));
  const needed = new Set(outlines.flatMap(({ needs }) => needs));
  const isHelper = ({ unused, declares, onlyDefines }: (typeof outlines)[number]): boolean => {
    if (onlyDefines) return declares.some((name) => needed.has(name));
    const shared = unused.filter((name) => needed.has(name));
    if (shared.length === 0 || shared.length >= MIN_SHARING) return shared.length > 0;
    return outlines.filter(({ needs }) => needs.some((name) => shared.includes(name))).length >= MIN_SHARING;
  };
  const helpers = outlines.filter(isHelper);
  const declaredIn = new Map(helpers.flatMap(({ part, declares }) => declares.map((name) => [name, part] as const)));
  const users = outlines.filter(({ part, needs }) => needs.some((name) => (declaredIn.get(name) ?? part) !== part));
  return { declaredIn, users: new Set(users.map(({ part }) => part)) };
}
