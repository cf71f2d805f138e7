import type { CodeLens } from 'vscode-languageserver';
import { callsOf } from '../../core/cases/case';
import { casesOf } from '../../core/cases/case-files';
import type { Script } from '../../core/script/script';
import type { ReadText } from '../../core/script/source';
import { lens } from '../features/lenses';
import { DEBUG_CASE_COMMAND, DEBUG_COMMAND, RUN_CASE_COMMAND, RUN_COMMAND, type ScriptReference } from '../protocol';

/** The lenses share one line, so a few cases get one of their own, and the others are picked from a list. */
const NAMED_CASES = 2;
const NAME_LENGTH = 28;

function shortened(name: string): string {
  const letters = [...name.replace(/\s+/g, ' ')];
  if (letters.length <= NAME_LENGTH) return letters.join('');
  const start = letters.slice(0, NAME_LENGTH - 1).join('');
  return `${start.trimEnd()}…`;
}

/** Adds the cases of a script, or of each function of a library, after its Debug lens. */
export function withCaseLenses(lenses: CodeLens[], script: Script, read: ReadText): CodeLens[] {
  const all = lenses.length > 0 ? casesOf(script, read) : [];
  return lenses.flatMap((debug) => {
    if (debug.command?.command !== DEBUG_COMMAND) return debug;
    const reference: ScriptReference = debug.command.arguments?.[0];
    const cases = all.filter((testCase) =>
      callsOf(testCase).some((call) => call.functionName === reference.functionName),
    );
    const make = (title: string, command: string, caseName?: string): CodeLens =>
      lens(debug.range, title, command, { ...reference, caseName });
    return [
      debug,
      ...(cases.length > NAMED_CASES ? [make('Run Case…', RUN_CASE_COMMAND)] : []),
      ...(cases.length > 1 ? [make('Debug Case…', DEBUG_CASE_COMMAND)] : []),
      ...(cases.length === 1 ? [make('Debug Case', DEBUG_COMMAND, cases[0].name)] : []),
      // Last, as a narrow editor cuts the line.
      ...cases.slice(0, NAMED_CASES).map(({ name }) => make(`Run "${shortened(name)}"`, RUN_COMMAND, name)),
    ];
  });
}
