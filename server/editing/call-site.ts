import type { Value } from '../../analysis/value';
import type { Bytes } from '../../core/bytes';
import { COMMANDS, type Command, findCommand } from '../../core/catalog/catalog';
import { pathAt } from '../../core/lua/syntax-tree';
import type { Script } from '../../core/script/script';
import { blockStep, bracketStep, stringContent, type Token } from '../../core/script/tokens';
import { analyzedScript, type Cursor, localsAt, parsableOffset, tokensOf } from './analyzed-script';

/** The call whose arguments the cursor is in. It is read from tokens, as it is most often not finished. */
export interface CallSite {
  /** The last name before the bracket. */
  callee: Token;
  /** The callee's name in the sandbox, through any alias. */
  api?: string;
  /** It is called with `:`, which passes one more argument first. */
  isMethod: boolean;
  /** The text of each argument before the cursor's, where it is a literal. */
  earlier: (Bytes | undefined)[];
  /** The tokens of the cursor's argument that start before the cursor. */
  current: Token[];
}

const STATEMENT_WORD = /^(?:local|return|then|else|elseif|while|for|break|;)$/;

/** The tokens, without comments, that start before the cursor. */
export function tokensBefore({ script, byte }: Cursor): Token[] {
  return tokensOf(script).filter(({ kind, start }) => kind !== 'comment' && start < byte);
}

/** What the analysis knows of the expression that ends with a token, such as `a.b` for its `b`. */
export function valueEndingAt(script: Script, token: Token): Value | undefined {
  const analyzed = analyzedScript(script);
  if (!analyzed) return undefined;
  const end = parsableOffset(analyzed, script, token.end - 1) + 1;
  const nodes = pathAt(analyzed.analysis.chunk, end - 1).filter(({ range }) => range[1] === end);
  const node = nodes.at(-2)?.type === 'MemberExpression' ? nodes.at(-2) : nodes.at(-1);
  const value = node && analyzed.analysis.valueOf(node);
  if (value || node?.type === 'MemberExpression') return value;
  // Code that never runs, and the target of an assignment, have no value of their own.
  const declaration = localsAt(analyzed, script, token.start).find(({ name }) => name === token.text)?.declaration;
  return declaration && analyzed.analysis.valueOf(declaration);
}

/** The sandbox's name for what ends at `tokens[last]`, such as `redis.call` for `rcall`. */
export function apiNameAt(script: Script, tokens: Token[], last: number): string | undefined {
  const token = tokens[last];
  const known = valueEndingAt(script, token)?.callee.api;
  if (known) return known;
  const isMember = tokens[last - 1]?.text === '.' && last >= 2;
  const root = isMember ? last - 2 : last;
  const analyzed = analyzedScript(script);
  const isLocal =
    analyzed && localsAt(analyzed, script, tokens[root].start).some(({ name }) => name === tokens[root].text);
  if (isLocal || /^[.:]$/.test(tokens[root - 1]?.text)) return undefined;
  return isMember ? `${tokens[root].text}.${token.text}` : token.text;
}

export function callSiteAt(cursor: Cursor): CallSite | undefined {
  const tokens = tokensBefore(cursor);
  const lists: Token[][] = [[]];
  let depth = 0;
  for (let at = tokens.length - 1; at >= 1; at--) {
    const token = tokens[at];
    depth -= bracketStep(token) + blockStep(token);
    if (depth === 0 && STATEMENT_WORD.test(token.text)) return undefined;
    if (depth === 0 && token.text === ',') lists.push([]);
    else if (depth >= 0) lists[lists.length - 1].push(token);
    else if (bracketStep(token) === 0) return undefined;
    else if (token.text === '(' && tokens[at - 1].kind === 'name' && !/^(?:and|or|not|if)$/.test(tokens[at - 1].text)) {
      const isDefinition = [1, 2].some((back) => tokens[at - back]?.text === 'function');
      return isDefinition ? undefined : describeCall(cursor.script, tokens, at - 1, lists);
    } else {
      // The cursor is in an index, a table or a bracket, all of which is one argument.
      lists.splice(0, lists.length, [...lists[0], token]);
      depth = 0;
    }
  }
  return undefined;
}

/** `lists` has the arguments, and the tokens of each, last first. */
function describeCall(script: Script, tokens: Token[], callee: number, lists: Token[][]): CallSite {
  const [current, ...others] = lists;
  const earlier = others.reverse();
  let api = apiNameAt(script, tokens, callee);
  if (api === 'pcall' && earlier[0]?.length > 0)
    api = apiNameAt(script, tokens, callee + 1 + earlier.splice(0, 1)[0].length);
  const literal = ([token, ...rest]: Token[]): Bytes | undefined =>
    rest.length > 0 ? undefined : token?.kind === 'number' ? token.text : stringContent(token);
  const isMethod = tokens[callee - 1]?.text === ':';
  return { callee: tokens[callee], api, isMethod, earlier: earlier.map(literal), current: current.reverse() };
}

export function runsCommand(site: CallSite | undefined): site is CallSite {
  return /^(?:redis|server)\.(?:p?call|acl_check_cmd)$/.test(site?.api ?? '');
}

/** The command that some words name, or its container while the subcommand is missing or unknown. */
export function commandNamed([name, subcommand]: (Bytes | undefined)[], commands = COMMANDS): Command | undefined {
  if (name === undefined) return undefined;
  return (
    (subcommand === undefined ? undefined : findCommand([name, subcommand], commands)) ?? findCommand([name], commands)
  );
}
