import type { Chain, Code } from './chains';
import type { HostToken } from './scanner';
import type { Trimming } from './trimming';

/** What the host program does with a string, as far as the tokens around it tell. */
export interface Usage {
  /** Its name, or the call that gets it, says that it is a script. */
  named: boolean;
  variable?: string;
  /** More text is joined to it or replaced in it, so we have only a part of the script. */
  partial: boolean;
  /** A statement by itself: a docstring. */
  discarded: boolean;
  placeholders?: 'percent' | 'braces';
  /** What is done to the literal itself, in order. */
  steps: Trimming[];
}

const SCRIPT_WORD = /lua|eval|(?<!de|java|type|sub|tran)script|function_?load|definecommand/i;
const BUILDER =
  /^(?:append\w*|push|unshift|add|concat|write\w*|join|implode|\w*_?replace\w*|strtr|cleandoc|stringbu\w+)$/i;
const EDITING_METHOD =
  /^(?:replace\w*|g?sub|concat|append|substitute|safe_substitute|insert|slice|substring|squish|strip_?(?:indent|heredoc))$/i;
const NEUTRAL_METHOD = /^(?:freeze|dup|encode|getBytes|toString|to_s|intern|b)$/;

/** How many calls and qualifiers are followed around a string, so that time stays linear. */
const MAX_STEPS = 8;

/** Where a name such as `this.scripts.lock` starts. */
function qualifiedStart(tokens: HostToken[], name: number, concat: string): number {
  const isQualifier = (text?: string): boolean => text !== concat && /^(?:\.|->|::)$/.test(text ?? '');
  let first = name;
  for (let step = 0; step < MAX_STEPS && isQualifier(tokens[first - 1]?.text); step++) first -= 2;
  return first;
}

function noteStep(name: string, usage: Usage): boolean {
  const known = usage.steps.length;
  if (name === 'dedent' || name === 'chomp') usage.steps.push(name);
  if (/^(?:l?trim|l?strip|trimspace|trimstart|stripleading)$/i.test(name)) usage.steps.push('trim start');
  if (/^(?:r?trim|r?strip|trimspace|trimend|striptrailing)$/i.test(name)) usage.steps.push('trim end');
  return usage.steps.length > known || NEUTRAL_METHOD.test(name);
}

/** Looks outwards from an expression, and gives the variable that it is assigned to, as a token's index. */
function follow(
  { tokens, partner, parent }: Code,
  from: number,
  to: number,
  concat: string,
  usage: Usage,
): number | undefined {
  const textAt = (at: number): string => tokens[at]?.text ?? '';
  let [first, last] = [from, to];
  for (let step = 0; step < MAX_STEPS; step++) {
    const [before, after] = [textAt(first - 1), textAt(last + 1)];
    if (after === '.' && concat !== '.') {
      const method = textAt(last + 2);
      if (/^format(?:ted|_map)?$/.test(method)) usage.placeholders = method === 'formatted' ? 'percent' : 'braces';
      else if (!noteStep(method, usage)) usage.partial ||= EDITING_METHOD.test(method);
      // `strip(";")` takes off more than white space.
      else
        usage.partial ||=
          /trim|strip|chomp/i.test(method) && tokens[last + 4]?.kind === 'string' && textAt(last + 3) === '(';
      last = textAt(last + 3) === '(' ? Math.max(partner[last + 3], last + 3) : last + 2;
      continue;
    }
    if (after === '%') usage.placeholders = 'percent';
    usage.partial ||= [before, after].some((text) => text === concat || text === `${concat}=` || text === '<<');
    const isCall = /^(?!(?:return|await)$)[\w$@>]/.test(textAt(first - 2));
    if (before !== '(' || partner[first - 1] !== last + 1 || (isCall && !noteStep(textAt(first - 2), usage))) break;
    first = isCall ? qualifiedStart(tokens, first - 2, concat) : first - 1;
    last++;
  }

  const open = parent[first] ?? -1;
  const callee = textAt(open) === '(' ? textAt(open - 1) : '';
  if (/^(?:v?sprintf|format|appendformat)$/i.test(callee) && first <= open + 5) {
    usage.placeholders = /Format$/.test(callee) || textAt(open - 3) === 'MessageFormat' ? 'braces' : 'percent';
  }
  usage.partial ||= BUILDER.test(callee);
  // `redis.eval "..."` has no brackets, and `redis.call('EVAL', "...")` says it in a string.
  usage.named ||= tokens[first - 1]?.kind === 'word' && SCRIPT_WORD.test(textAt(first - 1));
  // The word may be in the class, as in `LuaScript.Prepare(` and `new RedisScript<Long>(`.
  const lead = callee === '' ? [] : tokens.slice(Math.max(0, open - 4), open);
  usage.named ||= lead.some(({ text }) => SCRIPT_WORD.test(text));
  if (!/^(?::?=|:|=>)$/.test(textAt(first - 1))) return undefined;
  // A type may stand between: `name: string = "..."`, or Go's `var name string = "..."`.
  const isTyped = /^(?:str|string|bytes|String)$/.test(textAt(first - 2));
  const variable = first - (!isTyped ? 2 : textAt(first - 3) === ':' ? 4 : 3);
  usage.named ||= SCRIPT_WORD.test(textAt(variable));
  return tokens[variable]?.kind === 'word' && /^:?=$/.test(textAt(first - 1)) ? variable : undefined;
}

const bareName = (word: string): string => word.replace(/^[$@]+/, '');

/** Gives a function that tells the usage of each string of a file. `lists[0]` is the code outside interpolations. */
export function usageReader(text: string, lists: Code[], concat: string): (chain: Chain) => Usage {
  const blank = (): Usage => ({ named: false, partial: false, discarded: false, steps: [] });
  const places = new Map<string, [Code, number][]>();
  for (const code of lists) {
    for (const [index, token] of code.tokens.entries()) {
      if (token.kind !== 'word') continue;
      const name = bareName(token.text);
      const known = places.get(name);
      if (known) known.push([code, index]);
      else places.set(name, [[code, index]]);
    }
  }

  /** What the rest of the file does with a variable. */
  const variables = new Map<string, Usage>();
  function usageOfVariable(name: string): Usage {
    const known = variables.get(name);
    if (known) return known;
    const usage = blank();
    for (const [code, index] of places.get(name) ?? []) {
      const first = qualifiedStart(code.tokens, index, concat);
      if (!/^:?=$/.test(code.tokens[index + 1]?.text)) follow(code, first, index, concat, usage);
      usage.partial ||= code !== lists[0] && first <= 0 && index === code.tokens.length - 1;
    }
    // PHP interpolates a variable with no braces, so it is in no list of tokens.
    usage.partial ||= interpolated.has(name);
    variables.set(name, usage);
    return usage;
  }
  const interpolated = new Set(
    lists[0].tokens
      .flatMap(({ literal }) => literal?.body.pieces.filter(({ kind }) => kind === 'hole') ?? [])
      .map(({ start, end }) => bareName(text.slice(start, end))),
  );

  return ({ code, first, last, parts }) => {
    const { tokens, parent } = code;
    const usage = blank();
    const variable = follow(code, first, last, concat, usage);
    if (variable !== undefined) {
      const elsewhere = usageOfVariable(bareName(tokens[variable].text));
      usage.variable = bareName(tokens[variable].text);
      usage.named ||= elsewhere.named;
      usage.partial ||= elsewhere.partial;
      usage.placeholders ??= elsewhere.placeholders;
    }
    const before = tokens[first - 1];
    const start = tokens[first]?.start ?? 0;
    usage.named ||=
      parts.some((part) => 'body' in part && SCRIPT_WORD.test(part.label ?? '')) ||
      /\/\* ?lua ?\*\/|language=lua|["']eval(?:_ro)?["'], *$/i.test(text.slice(Math.max(0, start - 120), start));
    usage.discarded =
      code === lists[0] &&
      parent[first] < 0 &&
      tokens[first].startsLine &&
      tokens[last + 1]?.startsLine !== false &&
      /^(?:"""|''')/.test(text.slice(start, start + 4).replace(/^[ru]/i, '')) &&
      !/^[=+]$/.test(before?.text);
    return usage;
  };
}
