import { type Case, type CommandStep, callsOf } from '../../core/cases/case';
import { loadCaseFile } from '../../core/cases/case-files';
import { acceptsCount, commandLabel, findCommand } from '../../core/catalog/catalog';
import { showWords } from '../../core/display';
import { isHostFile } from '../../core/hosts/hosts';
import { parseAddress } from '../../core/script/address';
import { splitLines } from '../../core/script/lines';
import { loadRunnable } from '../../core/script/load';
import { isFile, type ReadText } from '../../core/script/source';
import { isUserError, UserError } from '../../core/user-error';

/** The most problems that are marked in one file. */
const MAX_SHOWN_PROBLEMS = 100;

function commandProblem({ argv, check }: CommandStep): string | undefined {
  if (check?.expected.kind === 'error') return undefined;
  const command = findCommand(argv);
  if (!command) return `unknown command: ${showWords(argv.slice(0, findCommand([argv[0]]) ? 2 : 1), 2, 60)}`;
  return acceptsCount(command, argv.length) ? undefined : `wrong number of arguments for ${commandLabel(command)}`;
}

function addressProblem(address: string, read: ReadText): string | undefined {
  const { file } = parseAddress(address);
  if (!isFile(file)) return `there is no script ${file}`;
  try {
    if (file !== address || isHostFile(file)) loadRunnable(address, read);
    return undefined;
  } catch (error) {
    if (isUserError(error)) return error.message;
    throw error;
  }
}

/** What `redis-lua test` would refuse in a case file, as far as that shows without running it. */
export function caseProblems(file: string, read: ReadText): UserError[] {
  const { cases, problems, script, scriptLine } = loadCaseFile(file, read);
  const found = problems.map(({ message, location }) => ({ message, location }));
  const lines = splitLines(read(file) ?? '');
  const add = (message: string, line: number): void => {
    found.push({ message, location: { file, line, column: (lines[line - 1] ?? '').search(/[^\s-]|$/) + 1 } });
  };
  const scripts = new Map(
    cases.flatMap((testCase: Case) => callsOf(testCase).map((call) => [call.script, call.line] as const)),
  );
  // A file whose cases all name their own script needs none.
  if (cases.length === 0 ? !isHostFile(script) : scripts.has(script)) scripts.set(script, scriptLine);
  for (const [address, line] of scripts) {
    const problem = addressProblem(address, read);
    if (problem) add(problem, line);
  }
  for (const step of cases.flatMap(({ steps }) => steps)) {
    const problem = step.kind === 'command' && commandProblem(step);
    if (problem) add(problem, step.line);
  }
  return found.slice(0, MAX_SHOWN_PROBLEMS).map(({ message, location }) => new UserError(message, location));
}
