import type { Node } from 'luaparse';
import { alternativesOf, identify, sourcesOf, templateOf } from '../../analysis/derivation';
import type { ApiCall } from '../../analysis/uses';
import { constantOf, FALSY, isOnly, isUsually, STRING, type Value } from '../../analysis/value';
import { isSimple, type Rule, type RuleContext, replace } from './rule';
import { namesGivenTo, numberUses, wordsOf } from './values';

const TAKES_PATTERN = /^string\.(find|match|gmatch|gfind|gsub)$/;
/** These leave the magic characters as they are. */
const KEEPS_CHARACTERS = /^(either|tostring|string\.(lower|upper|sub))$/;
const PATTERN_NAME = /^(pattern|pat|regexp?|re|rx|glob|escaped|esc)$/;

export const unescapedPattern: Rule = {
  id: 'unescaped-pattern',
  severity: 'warning',
  summary: 'A key, argument or reply joined into a Lua pattern unescaped.',
  check(context) {
    const calls = context.uses.apiCall.filter((call) => TAKES_PATTERN.test(call.api) && !isPlain(call));
    let harmless: Set<string> | undefined;
    for (const { args } of calls) {
      const pattern = args.list[1];
      const parts = pattern
        ? alternativesOf(pattern.value)
            .map(templateOf)
            .filter(({ length }) => length > 1)
            .flat()
        : [];
      for (const part of parts) {
        if (typeof part === 'string' || !isOutsideText(part.value)) continue;
        harmless ??= harmlessValues(context, calls);
        const names = namesGivenTo(context, part.value).map(({ name }) => name);
        if (harmless.has(identify(part.value)) || names.flatMap(wordsOf).some((word) => PATTERN_NAME.test(word)))
          continue;
        reportPart(context, pattern.node, part.node);
        break;
      }
    }
  },
};

function isPlain({ api, args: { list, rest } }: ApiCall): boolean {
  return api === 'string.find' && (rest !== undefined || (list.length > 3 && !isOnly(list[3].value, FALSY)));
}

function isOutsideText(value: Value): boolean {
  return sourcesOf(value, (operator) => KEEPS_CHARACTERS.test(operator)).some(
    (source) =>
      source.origin?.kind === 'decoded' ||
      (/^(keys|argv|reply)$/.test(source.origin?.kind ?? '') && isUsually(source, STRING) && !source.number.numeric),
  );
}

/** Numbers, and what the script checks against a whole pattern such as `^%w+$`. */
function harmlessValues({ uses }: RuleContext, calls: ApiCall[]): Set<string> {
  const checked = calls.flatMap(({ args: { list } }) =>
    list.length > 1 &&
    /^\^(%[adlux]|%w|\[[\w%-]*\w\])[+*]\$$|^(%[WDp]|\[\^[\w%-]*\w\])$/.test(`${constantOf(list[1].value)}`)
      ? [list[0]]
      : [],
  );
  return new Set([...numberUses(uses), ...checked].map(({ value }) => identify(value)));
}

function reportPart({ report, show, text }: RuleContext, pattern: Node, part: Node | undefined): void {
  const escaped = part && isSimple(part) && `string.gsub(${text(part)}, '%p', '%%%0')`;
  const problem = `${part ? show(part) : 'A value'} is joined into a pattern, where \`-\`, \`.\` and \`%\` do not match themselves.`;
  const advice = "Escape it with `value:gsub('%p', '%%%0')`, or use a plain `string.find`.";
  // `..` takes only the first of the two values of `gsub`.
  report(pattern, `${problem} ${advice}`, { fixes: [!!escaped && replace(part, escaped, 'Escape it', false)] });
}
