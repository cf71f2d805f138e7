import { blocksAround } from '../../analysis/blocks';
import { type Template, templateOf } from '../../analysis/derivation';
import type { CommandUse } from '../../analysis/uses';
import { TABLE } from '../../analysis/value';
import { toText } from '../../core/bytes';
import {
  type Availability,
  commandAvailability,
  isAvailable,
  optionAvailability,
} from '../../core/catalog/availability';
import { acceptsCount, commandLabel } from '../../core/catalog/catalog';
import { apiAvailability, hasApi } from '../../core/dialect/api';
import type { Dialect } from '../../core/dialect/dialect';
import { describeTarget } from '../../core/dialect/releases';
import { API } from '../../core/lua/api';
import type { Span } from '../../core/lua/syntax-tree';
import { parseShebang, SCRIPT_FLAGS } from '../../core/script/shebang';
import { valkeyOption } from './command-problems';
import { probedNames } from './conditions';
import { nearest } from './nearest';
import { type ReportOptions, type Rule, type RuleContext, replace } from './rule';
import { unknownFlags } from './syntax';

const NAMES = { redis: 'Redis', valkey: 'Valkey' };

/** Ways to write a command that only some servers take, and how to find the word that shows each. */
const FORMS: [row: keyof Dialect, command: RegExp, what: string, find: (use: CommandUse) => number | undefined][] = [
  ['streamBlockInScripts', /^xread(group)?$/, 'BLOCK in a script', ({ match }) => match?.options.get('BLOCK')],
  [
    'setNxWithGet',
    /^set$/,
    'both NX and GET',
    ({ match }) => (match?.options.has('NX') ? match.options.get('GET') : undefined),
  ],
  [
    'geoUnitsInAnyCase',
    /^geo/,
    'a unit in capitals',
    ({ words, match }) =>
      ['M', 'KM', 'FT', 'MI']
        .map((unit) => match?.options.get(unit))
        .find((at) => at && /[A-Z]/.test(words[at].text ?? '')),
  ],
  [
    'streamAutoSequence',
    /^xadd$/,
    'an id that ends in `-*`',
    (use) => findId(use, (parts) => `${parts.at(-1)}`.endsWith('-*')),
  ],
  [
    'streamLastEntryId',
    /^xread$/,
    'the id `+`',
    ({ words, rest }) => (!rest && words.at(-1)?.text === '+' ? words.length - 1 : undefined),
  ],
];

export const newerThanTarget: Rule = {
  id: 'newer-than-target',
  severity: 'error',
  summary: "What the project's target lacks, refuses, or does otherwise in a script.",
  check(context) {
    const { uses, text, target } = context;
    checkShebang(context);
    // With no target, only what Redis lacks is in doubt.
    const commands = target ? uses.command : uses.command.filter(({ command, match }) => !command || match?.mismatch);
    for (const use of commands) checkCommand(context, use);
    const dated = uses.api.filter(({ name }) => API.get(name)?.since);
    const probed = dated.length > 0 ? probedNames(context) : undefined;
    for (const { node, name } of dated) {
      if (probed?.has(name) || name === 'os.clock' || (target && hasApi(target, name))) continue;
      const isAlias = name === 'server' && text(node) === name && target !== undefined;
      need(context, node, `\`${name}\``, apiAvailability(name), {
        fixes: [isAlias && replace(node, 'redis', 'Use redis', true)],
      });
    }
    if (target) checkLuaCalls(context, target);
    for (const { node, contents } of target?.allResp3Replies === false ? uses.result : []) {
      const field = contents[0].entries.find(({ key }) => key === 'big_number' || key === 'verbatim_string')?.key;
      if (field) need(context, node, `A \`${field}\` reply`, { redis: '7.0', valkey: '7.0' });
    }
  },
};

function findId({ words, match }: CommandUse, fits: (parts: Template) => boolean): number | undefined {
  const at = match?.values.findIndex((argument) => argument?.name === 'id') ?? -1;
  return at >= 0 && fits(templateOf(words[at].value)) ? at : undefined;
}

function checkLuaCalls({ uses, report, options }: RuleContext, target: Dialect): void {
  const server = `the project's target, ${describeTarget(options.target)},`;
  const usesPcall = uses.api.some(({ name }) => name === 'pcall' || name === 'xpcall');
  const isSeeded = uses.api.some(({ name }) => name === 'math.randomseed');
  for (const { api, node, args, block } of uses.apiCall) {
    if (api === 'math.random' && target.reseedsRandom && !isSeeded) {
      const problem = `On ${server} \`math.random\` gives the same numbers in every run.`;
      report(node, `${problem} Pass a random value in ARGV, and give it to \`math.randomseed\`.`, {
        severity: 'warning',
      });
    }
    const thrown = api === 'error' && args.list[0]?.value;
    if (!thrown || thrown.kinds !== TABLE || !thrown.tables || thrown.failure.pcallResult) continue;
    // An error that the script catches never reaches the server. An uncalled function may be called under `pcall`.
    const isCaught = blocksAround(block).some(
      ({ kind, parent, node }) => kind === 'protected' || (!parent && node.type !== 'Chunk' && usesPcall),
    );
    if (isCaught) continue;
    if (
      target.crashesOnErrorTable &&
      thrown.tables.every(({ fields, named }) => !fields.has('err') && named.value.kinds === 0)
    )
      report(
        node,
        `\`error\` with a table that has no \`err\` crashes ${server.slice(0, -1)}. Raise a string, or \`{ err = '...' }\`.`,
      );
    else if (!target.errorTables)
      report(
        node,
        `On ${server} \`error\` with a table fails with a message of the server's own, and the table is lost. Raise a string.`,
        { severity: 'warning' },
      );
  }
}

/** Reports what the target lacks. Says whether it did. */
function need(
  context: RuleContext,
  place: { range: Span },
  what: string,
  availability: Availability,
  options?: ReportOptions,
): boolean {
  const { target, report, options: settings } = context;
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
  report(place, `${problem}, and the project's target is ${describeTarget(settings.target)}.`, options);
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
    // Any release may have loaded a module.
    if (name.includes('.') || need(context, words[0].node, label, commandAvailability(name))) return;
    options.push(...(match?.options ?? []));
    for (const [at, argument] of match?.values.entries() ?? []) {
      if (!argument?.since || argument.token) continue;
      need(context, words[at].node, `The ${argument.name} of ${label}`, {
        redis: argument.since,
        valkey: argument.since,
      });
    }
    checkForms(context, context.target, use);
  }
  for (const [keyword, at] of options)
    need(context, words[at].node, `${label} ... ${keyword}`, optionAvailability(name, keyword));
}

function checkForms({ report, options }: RuleContext, target: Dialect, use: CommandUse): void {
  const { command, words, rest, match } = use;
  const own = command && target.findCommand(command.name.split('|'));
  if (!own || command.forbiddenInScripts) return;
  const label = commandLabel(command);
  const server = `The project's target, ${describeTarget(options.target)},`;
  if (own.forbiddenInScripts) {
    const advice = own.flags.includes('blocking')
      ? 'A script never waits, so use the command that does not block.'
      : 'Send it from the application.';
    report(words[0].node, `${server} does not allow ${label} in a script. ${advice}`);
  } else if (!rest && match?.options.size === 0 && !acceptsCount(own, words.length)) {
    report(use.node, `${server} does not take this many arguments for ${label}.`);
  }
  for (const [row, names, what, find] of FORMS) {
    const at = !target[row] && names.test(command.name) ? find(use) : undefined;
    if (at !== undefined) report(words[at].node, `${server} refuses ${label} with ${what}.`);
  }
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
