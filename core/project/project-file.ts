import path from 'node:path';
import { closest, distance } from 'fastest-levenshtein';
import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import schema from '../../schemas/project.schema.json';
import { checkTarget } from '../dialect/releases';
import type { Prelude } from '../script/assemble';
import { type IncludeRule, resolveFragment } from '../script/includes';
import { lineStarts, positionIn } from '../script/lines';
import type { SourceFile } from '../script/script';
import { isFile, type ReadText } from '../script/source';
import { UserError } from '../user-error';
import type { Project, RuleLevel } from './project';

/** Checks the file against its schema. Each error names the line and the cause. */
export function parseProjectFile(source: SourceFile, read?: ReadText): Partial<Project> {
  function fail(offset: number, message: string): never {
    throw new UserError(message, { file: source.path, ...positionIn(lineStarts(source.text), offset) });
  }

  function oneOf(node: Node, what: string, known: string[]): string {
    const text = source.text.slice(node.offset, node.offset + node.length);
    const word = node.type === 'string' ? node.value.toLowerCase() : text;
    if (known.includes(word)) return word;
    const nearest = closest(word, known);
    const advice = distance(word, nearest) <= 3 ? `did you mean "${nearest}"?` : `use one of ${known.join(', ')}`;
    return fail(node.offset, `unknown ${what} ${text}: ${advice}`);
  }

  function members(node: Node, owner: string, what: string, known: object): Map<string, Node> {
    if (node.type !== 'object') fail(node.offset, `${owner} must be a JSON object`);
    const found = new Map<string, Node>();
    for (const { children: [key, value] = [] } of node.children ?? []) {
      const name = oneOf(key, what, Object.keys(known));
      if (found.has(name)) fail(key.offset, `"${name}" is given twice`);
      found.set(name, value);
    }
    return found;
  }

  function paths(node: Node, name: string): Node[] {
    const items = node.type === 'array' ? (node.children ?? []) : undefined;
    const wrong = items ? items.find((item) => item.type !== 'string' || item.value === '') : node;
    if (wrong) fail(wrong.offset, `"${name}" must be a list of paths, such as ["lua/common.lua"]`);
    return items ?? [];
  }

  function prelude({ value, offset, length }: Node): Prelude {
    const file = resolveFragment(path.dirname(source.path), value, read);
    if (!isFile(file)) fail(offset, `the prelude ${JSON.stringify(value)} is missing: there is no file ${file}`);
    return { file, range: { file: source.path, start: offset, end: offset + length } };
  }

  function includeRule(node: Node): IncludeRule {
    const fields = members(node, 'an item of "includes"', 'field', schema.properties.includes.items.properties);
    const [pattern, file] = ['pattern', 'path'].map((name) => {
      const field = fields.get(name);
      if (field?.type === 'string' && field.value !== '') return field;
      return fail((field ?? node).offset, `an item of "includes" needs a "${name}" that is text`);
    });
    let groups: number;
    try {
      if (new RegExp(pattern.value).test('')) throw new Error('it matches empty text');
      groups = (new RegExp(`${pattern.value}|`).exec('')?.length ?? 1) - 1;
    } catch (error) {
      fail(pattern.offset, `bad include pattern: ${(error as Error).message.replace(/^.*: /, '').toLowerCase()}`);
    }
    for (const [reference, digit] of file.value.matchAll(/\$(\d)/g)) {
      if (Number(digit) > groups) fail(file.offset, `the path uses ${reference}, but the pattern has no such group`);
    }
    return { pattern: pattern.value, path: file.value, root: path.dirname(source.path) };
  }

  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(source.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch {
    fail(0, 'not valid JSON: it nests too deep');
  }
  if (errors.length > 0) {
    const cause = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, ' $&');
    fail(errors[0].offset, `not valid JSON: ${cause.toLowerCase()}`);
  }

  const settings: Partial<Project> = {};
  for (const [name, node] of tree ? members(tree, 'the project file', 'setting', schema.properties) : []) {
    if (name === 'target') {
      try {
        settings.target = checkTarget(String(node.value), true);
      } catch (error) {
        fail(node.offset, (error as Error).message);
      }
    } else if (name === 'rules') {
      settings.rules = {};
      for (const [rule, level] of members(node, '"rules"', 'rule', schema.properties.rules.properties)) {
        settings.rules[rule] = oneOf(level, 'severity', schema.definitions.level.enum) as RuleLevel;
      }
    } else if (name === 'scripts' || name === 'ignore') {
      settings[name] = paths(node, name).map(({ value }) => value.replaceAll('\\', '/'));
    } else if (name === 'prelude') {
      settings.prelude = paths(node, name).map(prelude);
    } else if (name === 'cluster') {
      if (node.type !== 'boolean') fail(node.offset, '"cluster" must be true or false');
      settings.cluster = node.value;
    } else if (name === 'includes') {
      if (node.type !== 'array') fail(node.offset, '"includes" must be a list of objects with "pattern" and "path"');
      settings.includes = (node.children ?? []).map(includeRule);
    }
  }
  return settings;
}
