import path from 'node:path';
import schema from '../../schemas/case.schema.json';
import { isHostFile } from '../hosts/hosts';
import { lineStarts, positionIn } from '../script/lines';
import type { SourceFile } from '../script/script';
import { isFile } from '../script/source';
import { type CallStep, type Case, type CaseFile, type CaseStep, type Check, DEFAULT_NOW, MAX_CLOCK_MS } from './case';
import {
  readBudget,
  readCommand,
  readError,
  readExpectation,
  readFields,
  readInput,
  readList,
  readMilliseconds,
  readText,
} from './read-values';
import { type Entry, entriesOf, isEmpty, Mistake, parseYaml, type YamlNode } from './yaml-tree';

type Fields = Partial<Record<keyof typeof schema.definitions.step.properties, Entry>>;

interface Reading {
  file: string;
  lineOf(node: YamlNode): number;
}

/** The script of a case file that names none: `a.lua` for `a.test.yaml`, and `a.go` for `a.go.test.yaml`. */
export function defaultScriptOf(file: string): string {
  const stem = file.replace(/(\.test)?\.ya?ml$/i, '');
  return isHostFile(stem) && !isFile(`${stem}.lua`) ? stem : `${stem}.lua`;
}

/** Reads a case file. A mistake costs only the case that it is in, where there is one. */
export function parseCaseFile({ path: file, text }: SourceFile): CaseFile {
  const starts = lineStarts(text);
  const reading: Reading = { file, lineOf: (node) => positionIn(starts, node.start).line };
  const result: CaseFile = { file, script: defaultScriptOf(file), scriptLine: 1, cases: [], problems: [] };

  function attempt(read: () => void): void {
    try {
      read();
    } catch (error) {
      if (!(error instanceof Mistake)) throw error;
      const position = positionIn(starts, error.offset);
      // It looks like a space, and the parser often stumbles only some lines later.
      const odd = text.lastIndexOf('\u00a0', starts[position.line]);
      const hint =
        odd < 0 ? '' : `. Line ${positionIn(starts, odd).line} has a no-break space, which is no space to YAML`;
      const message = error.message + hint;
      result.problems.push({ message, location: { file, ...position } });
    }
  }

  attempt(() => {
    const root = parseYaml(text);
    const { script, cases } = root ? readFields(root, 'a case file', schema.properties) : {};
    if (script) {
      result.script = readPath(script, file);
      result.scriptLine = reading.lineOf(script.key);
    }
    if (!cases) throw new Mistake('a case file needs a list of "cases"', root?.start ?? 0);
    const lines = new Map<string, number>();
    for (const node of readList(cases, 'cases')) {
      attempt(() => {
        const testCase = readCase(node, result.script, reading);
        const first = lines.get(testCase.name);
        if (first) throw new Mistake(`duplicate name: line ${first} also has the case "${testCase.name}"`, node.start);
        lines.set(testCase.name, testCase.line);
        result.cases.push(testCase);
      });
    }
  });
  return result;
}

function readPath({ value }: Entry, file: string): string {
  const address = readText(value, '"script"');
  // The values in an address are no path.
  const end = address.search(/\?[^?=]+=|$/);
  const typed = address.slice(0, end).replaceAll('\\', '/');
  return (path.isAbsolute(typed) ? path.normalize(typed) : path.join(path.dirname(file), typed)) + address.slice(end);
}

function readCase(node: YamlNode, script: string, reading: Reading): Case {
  const fields = readFields(node, 'a case', schema.definitions.case.properties);
  const name = fields.name && readText(fields.name.value, 'the name').trim();
  if (!name) throw new Mistake('a case needs a "name"', node.start);
  const line = reading.lineOf(node);
  const now = fields.now && readMilliseconds(fields.now, 'now');
  const steps = readList(fields.setup, 'setup').map(
    (item): CaseStep => ({ kind: 'command', line: reading.lineOf(item), argv: readCommand(item) }),
  );
  const call = readCall(fields, { kind: 'call', line, script, keys: [], args: [] }, reading);
  if (fields.steps) {
    refuse([fields.reply, fields.error], 'in a case with "steps", each step has its own "reply" or "error"');
    for (const item of readList(fields.steps, 'steps')) addStep(steps, item, call, reading);
    checkSteps(steps, now ?? DEFAULT_NOW, fields.steps.key);
  } else {
    steps.push(call);
  }
  addAfter(steps, fields.after, reading);
  return { name, file: reading.file, line, now, steps };
}

function checkSteps(steps: CaseStep[], start: number, { start: offset }: YamlNode): void {
  if (!steps.some((step) => step.kind === 'call')) {
    throw new Mistake('no step calls the script: add one with no "command" and no "advance"', offset);
  }
  if (steps.reduce((now, step) => now + (step.kind === 'advance' ? step.ms : 0), start) > MAX_CLOCK_MS) {
    throw new Mistake(`the steps move the clock past its limit of ${MAX_CLOCK_MS} ms`, offset);
  }
}

function refuse(entries: (Entry | undefined)[], message: string): void {
  const given = entries.find((entry) => entry !== undefined);
  if (given) throw new Mistake(message, given.key.start);
}

function addStep(steps: CaseStep[], node: YamlNode, defaults: CallStep, reading: Reading): void {
  const fields = readFields(node, 'a step', schema.definitions.step.properties);
  const { advance, command, script, keys, args, reply, error, budget } = fields;
  const line = reading.lineOf(node);
  if (advance) {
    refuse(
      [command, script, fields.function, keys, args, reply, error, budget],
      '"advance" is a step of its own: start the next with "- "',
    );
    steps.push({ kind: 'advance', line, ms: readMilliseconds(advance, 'advance') });
  } else if (command) {
    refuse([script, fields.function, keys, args, budget], '"command" is a step of its own: start the call with "- "');
    steps.push({ kind: 'command', line, argv: readCommand(command.value), check: readCheck(fields, reading) });
  } else {
    steps.push(readCall(fields, { ...defaults, line }, reading));
  }
  addAfter(steps, fields.after, reading);
}

function readCall(fields: Fields, defaults: CallStep, reading: Reading): CallStep {
  const { script, function: name, keys, args, budget } = fields;
  return {
    kind: 'call',
    line: defaults.line,
    script: script ? readPath(script, reading.file) : defaults.script,
    // The case's function belongs to the case's script.
    functionName: name ? readText(name.value, '"function"') : script ? undefined : defaults.functionName,
    keys: keys ? readList(keys, 'keys').map((item) => readInput(item, 'a key')) : defaults.keys,
    args: args ? readList(args, 'args').map((item) => readInput(item, 'an argument')) : defaults.args,
    check: readCheck(fields, reading),
    budget: budget ? { ...readBudget(budget), line: reading.lineOf(budget.key) } : defaults.budget,
  };
}

function readCheck({ reply, error }: Fields, { lineOf }: Reading): Check | undefined {
  if (!reply) return error && { expected: readError(error), line: lineOf(error.key) };
  refuse([error], 'expect a "reply" or an "error", not both');
  return { expected: readExpectation(reply.value), line: lineOf(reply.key) };
}

function addAfter(steps: CaseStep[], after: Entry | undefined, { lineOf }: Reading): void {
  if (!after || isEmpty(after.value)) return;
  if (after.value.kind !== 'map') {
    throw new Mistake('"after" must map commands to replies, such as "GET a: 1", with no "- "', after.value.start);
  }
  for (const { key, value } of entriesOf(after.value)) {
    const line = lineOf(key);
    steps.push({ kind: 'command', line, argv: readCommand(key), check: { expected: readExpectation(value), line } });
  }
}
