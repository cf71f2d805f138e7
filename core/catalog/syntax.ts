import { cached } from '../cached';
import { type Argument, argumentsOf, keywordVersions } from './arguments';
import type { Command } from './catalog';

/** An argument of a command, with what matching needs to know worked out once. */
export interface SyntaxNode {
  argument: Argument;
  parts: SyntaxNode[];
  /** The keywords that it can start with. */
  keywords: string[];
  /** It can start with nothing but a keyword. */
  keywordLed: boolean;
  /** The fewest words that it takes, when it is present. */
  size: number;
}

export interface Syntax {
  nodes: SyntaxNode[];
  keywords: ReadonlySet<string>;
}

const syntaxes = new Map<Command, Syntax>();

export function syntaxOf(command: Command): Syntax {
  return cached(syntaxes, command, () => {
    const tree = argumentsOf(command);
    return { nodes: tree.map(compile), keywords: new Set(Object.keys(keywordVersions(tree))) };
  });
}

/** One positional argument of a sequence, or a run of its options. */
interface Step {
  group: SyntaxNode[];
  /** The fewest words that the rest of the sequence takes, and the keywords that the rest can start with. */
  needed: number;
  next: string[];
}

const sequences = new Map<SyntaxNode[], Step[]>();

export function stepsOf(nodes: SyntaxNode[]): Step[] {
  return cached(sequences, nodes, () => {
    const steps: Step[] = [];
    for (let from = 0, to = 1; from < nodes.length; from = to++) {
      while (nodes[from].keywordLed && nodes[to]?.keywordLed) to++;
      const rest = nodes.slice(to);
      const next = leading(rest).flatMap(({ keywords }) => keywords);
      steps.push({ group: nodes.slice(from, to), needed: requiredSize(rest), next });
    }
    return steps;
  });
}

/** The fewest words that a sequence takes. */
function requiredSize(nodes: SyntaxNode[]): number {
  return nodes.reduce((sum, { argument, size }) => sum + (argument.optional ? 0 : size), 0);
}

/** The nodes of a sequence that its first word can belong to. */
function leading(nodes: SyntaxNode[]): SyntaxNode[] {
  const required = nodes.findIndex(({ argument }) => !argument.optional);
  return required < 0 ? nodes : nodes.slice(0, required + 1);
}

function compile(argument: Argument): SyntaxNode {
  const { type, token } = argument;
  const parts = argument.arguments?.map(compile) ?? [];
  const starts = type === 'block' ? leading(parts) : parts;
  let size = type === 'pure-token' ? 0 : 1;
  if (type === 'block') size = requiredSize(parts);
  if (type === 'oneof') size = Math.min(...parts.map((part) => part.size));
  if (token !== undefined) return { argument, parts, keywords: [token], keywordLed: true, size: size + 1 };
  const keywordLed = starts.length > 0 && starts.every((part) => part.keywordLed);
  return { argument, parts, keywords: starts.flatMap((part) => part.keywords), keywordLed, size };
}
