import fc from 'fast-check';
import { type Argument, argumentsOf } from '../../core/catalog/arguments';
import { allCommands, type Command } from '../../core/catalog/catalog';

/** Words to choose from, by an argument's name in the catalog, or else by its type. Spaces divide a string's words. */
export type Vocabulary = Record<string, string | fc.Arbitrary<string>>;

type Pick = (argument: Argument) => fc.Arbitrary<string>;

const USUAL: Vocabulary = {
  key: 'k1 k2 k3',
  string: 'a b c d 1 2 10',
  integer: '0 1 1 2 3 5 -1 -2 -5 100',
  double: '0 1 2 3 -1 1.5 0.1 1e3',
  pattern: '* a* ? [ab]',
  'unix-time': '1 4000000000 4000000000000',
};

/** What is put in by mistake. Nothing here is a large size that Redis would try to allocate. */
const ODD_WORDS = [
  ...['', ' 1', '1 ', '+1', '01', '-0', '0', '-1', '1.5', '1e400', 'nan', 'inf', '-inf', '0x10', 'x', '\xff'],
  ...['(', '(1', '[', '-', '+', '*', '$', '>', '9223372036854775807', '9223372036854775808', '-9223372036854775808'],
];

const COUNTS = ['numkeys', 'numids', 'numfields'];

function sequence(nodes: Argument[], pick: Pick): fc.Arbitrary<string[]> {
  return fc.tuple(...nodes.map((node) => repeated(node, pick))).map((parts) => {
    const count = (name: string) => nodes.findIndex((node) => node.name === name);
    // A count of what follows, and a list that goes with a list of keys, are mostly useful when they are right.
    for (const at of COUNTS.map(count).filter((at) => at >= 0)) {
      parts[at] = [...parts[at].slice(0, -1), `${parts[at + 1].length / (nodes[at + 1].arguments?.length ?? 1)}`];
    }
    const keys = parts[count('key')] ?? [];
    const alongKeys = (list: string[]) => keys.map((_, at) => list[at % list.length]);
    const weights = parts[count('weight')];
    if (weights?.length) parts[count('weight')] = [weights[0], ...alongKeys(weights.slice(1))];
    if (nodes.length === 2 && count('key') === 0 && count('id') === 1) parts[1] = alongKeys(parts[1]);
    return parts.flat();
  });
}

function single(node: Argument, pick: Pick): fc.Arbitrary<string[]> {
  const children = node.arguments ?? [];
  if (node.type === 'pure-token') return fc.constant([]);
  if (node.type === 'block') return sequence(children, pick);
  if (node.type === 'oneof') return fc.oneof(...children.map((child) => repeated(child, pick)));
  return pick(node).map((word) => [word]);
}

function repeated(node: Argument, pick: Pick): fc.Arbitrary<string[]> {
  const token = node.token === undefined ? [] : [node.token];
  const present = fc
    .array(single(node, pick), { minLength: 1, maxLength: node.multiple ? 3 : 1 })
    .map((all) => (node.multipleToken ? all.flatMap((words) => [...token, ...words]) : [...token, ...all.flat()]));
  return node.optional
    ? fc.oneof({ arbitrary: fc.constant([]), weight: 3 }, { arbitrary: present, weight: 2 })
    : present;
}

const tokensOf = (nodes: Argument[]): string[] =>
  nodes.flatMap((node) => [node.token ?? [], tokensOf(node.arguments ?? [])].flat());

/** Calls that follow the command's syntax. About one in four then has words dropped, added or replaced. */
export function callsOf(command: Command, vocabulary: Vocabulary = {}): fc.Arbitrary<string[]> {
  const words = { ...USUAL, ...vocabulary };
  const pick: Pick = ({ name, type }) => {
    const choice = (type === 'key' ? undefined : vocabulary[name]) ?? words[type];
    return typeof choice === 'string' ? fc.constantFrom(...choice.split(' ')) : choice;
  };
  const syntax = argumentsOf(command);
  const stray = fc.oneof(fc.constantFrom(...ODD_WORDS), fc.constantFrom('x', ...tokensOf(syntax)));
  const slip = fc.tuple(fc.nat(20), fc.nat(1), fc.array(stray, { maxLength: 1 }));
  const slips = fc.oneof(
    { arbitrary: fc.constant([]), weight: 2 },
    { arbitrary: fc.array(slip, { maxLength: 3 }), weight: 1 },
  );
  return fc.tuple(sequence(syntax, pick), slips).map(([correct, mistakes]) => {
    const args = [...correct];
    for (const [at, dropped, added] of mistakes) args.splice(at % (args.length + 1), dropped, ...added);
    return [...command.name.split('|'), ...args];
  });
}

/** The commands of some of the catalog's groups, without containers and their HELP. */
export function commandsOf(...groups: string[]): Command[] {
  return allCommands().filter(
    ({ group, name, subcommands }) => groups.includes(group) && !subcommands && !name.endsWith('|help'),
  );
}

/** Calls of any of the commands. `weights` makes some more frequent than the usual 1, or leaves them out. */
export function anyCall(commands: Command[], vocabulary: Vocabulary = {}, weights: Record<string, number> = {}) {
  return fc.oneof(
    ...commands.map((command) => ({ arbitrary: callsOf(command, vocabulary), weight: weights[command.name] ?? 1 })),
  );
}
