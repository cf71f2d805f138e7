import type { CommandUse } from '../../analysis/uses';
import { toText } from '../../core/bytes';
import {
  type Availability,
  commandAvailability,
  isAvailable,
  optionAvailability,
} from '../../core/catalog/availability';
import { commandLabel } from '../../core/catalog/check-arguments';
import { API } from '../../core/lua/api';
import type { Span } from '../../core/lua/syntax-tree';
import { parseShebang, SCRIPT_FLAGS } from '../../core/script/shebang';
import { valkeyOption } from './command-problems';
import { nearest } from './nearest';
import { probedNames } from './probed-names';
import { type ReportOptions, type Rule, type RuleContext, replace } from './rule';
import { unknownFlags } from './syntax';

const NAMES = { redis: 'Redis', valkey: 'Valkey' };

export const newerThanTarget: Rule = {
  id: 'newer-than-target',
  severity: 'error',
  summary: "A command, option, shebang flag or API that the project's target lacks.",
  check(context) {
    const { uses, text } = context;
    checkShebang(context);
    for (const use of uses.command) checkCommand(context, use);
    const dated = uses.api.filter(({ name }) => API.get(name)?.since);
    const probed = dated.length > 0 ? probedNames(context) : undefined;
    for (const { node, name } of dated) {
      const { since, only } = API.get(name) ?? {};
      if (probed?.has(name) || name === 'os.clock') continue;
      // Valkey began as a copy of Redis 7.2, and got `os` in 8.0.
      const availability = only ? { [only]: since } : { redis: since, valkey: name === 'os' ? '8.0' : since };
      const isAlias = name === 'server' && text(node) === name && context.target !== undefined;
      need(context, node, `\`${name}\``, availability, {
        fixes: [isAlias && replace(node, 'redis', 'Use redis', true)],
      });
    }
  },
};

/** Reports what the target lacks. Says whether it did. */
function need(
  context: RuleContext,
  place: { range: Span },
  what: string,
  availability: Availability,
  options?: ReportOptions,
): boolean {
  const { target, report } = context;
  if (!target) {
    if (!availability.redis)
      report(place, `Only Valkey has ${what}. If that is your server, set \`target\` in .redis-lua.json.`, {
        severity: 'hint',
      });
    return !availability.redis;
  }
  if (isAvailable(availability, target)) return false;
  const server = NAMES[target.flavor];
  const since = availability[target.flavor]?.replace(/^(\d+\.\d+).*/, '$1');
  const problem = since ? `${what} needs ${server} ${since}` : `${server} does not have ${what}`;
  report(place, `${problem}, and the project's target is ${server} ${target.version}.`, options);
  return true;
}

function checkCommand(context: RuleContext, use: CommandUse): void {
  const { command, words, match } = use;
  if (!command) {
    const names = words.slice(0, 2).map(({ text }) => text?.toLowerCase());
    const name = [names.join('|'), `${names[0]}`].find((candidate) => commandAvailability(candidate).valkey);
    if (name) need(context, words[0].node, commandLabel({ name }), commandAvailability(name));
    return;
  }
  const extra = valkeyOption(use);
  if (!context.target && extra === undefined) return;
  const { name } = command;
  const label = commandLabel(command);
  const options = extra === undefined ? [] : [[words[extra].text?.toUpperCase() as string, extra] as const];
  if (context.target) {
    if (need(context, words[0].node, label, commandAvailability(name))) return;
    options.push(...(match?.options ?? []));
    for (const [at, argument] of match?.values.entries() ?? []) {
      if (!argument?.since || argument.token) continue;
      need(context, words[at].node, `The ${argument.name} of ${label}`, {
        redis: argument.since,
        valkey: argument.since,
      });
    }
    const both = name === 'set' && match?.options.has('NX') && match.options.get('GET');
    if (both) need(context, words[both].node, 'SET with both NX and GET', { redis: '7.0', valkey: '7.0' });
  }
  for (const [keyword, at] of options)
    need(context, words[at].node, `${label} ... ${keyword}`, optionAvailability(name, keyword));
}

function checkShebang(context: RuleContext): void {
  const { bytes, target, report, isLibrary } = context;
  const shebang = parseShebang(bytes);
  if (!shebang) return;
  const line = bytes.slice(0, shebang.length).trimEnd();
  const what = isLibrary ? 'A Function library' : 'A `#!lua` line';
  if (need(context, { range: [0, line.length] }, what, { redis: '7.0', valkey: '7.0' }) || isLibrary) return;
  for (const { flag, range } of unknownFlags(line)) {
    // A misspelt flag is a syntax error.
    if (nearest(flag, SCRIPT_FLAGS)) continue;
    const message = `Redis and Valkey refuse the flag '${toText(flag)}', though a hosted service may have it.`;
    report({ range }, message, { severity: target ? 'error' : 'hint' });
  }
}
