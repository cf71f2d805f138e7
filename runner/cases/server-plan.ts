import type { Bytes } from '../../core/bytes';
import { BytesSet } from '../../core/bytes-map';
import { type Case, callsOf } from '../../core/cases/case';
import { commandLabel, findCommand } from '../../core/catalog/catalog';
import { keyPositions } from '../../core/catalog/key-positions';
import { showWord } from '../../core/display';
import type { Engine } from '../../engine/engine';
import { defaultJsonSettings } from '../../engine/lua/modules/json-settings';
import type { ScriptObserver } from '../../engine/scripting/observer';
import { engineFault, judge, type Verdict } from './judge';
import { type PlayOptions, play } from './play';

/** A server takes time in the square of the number of keys that a user may write. */
const MAX_LIVE_KEYS = 5000;

/** What a case will do on a server, as far as the engine can tell. */
export interface Plan {
  /** Each key that it names. It may write no other. */
  keys: Bytes[];
  copies: boolean;
  /** The names that its libraries take, those of functions in lower case. */
  libraries: Bytes[];
  functions: Bytes[];
}

/** A verdict where the case is not to be sent. */
export type ServerPlan = { plan: Plan } | { verdict: Verdict };

const DATA_GROUPS = /^(string|list|set|sorted-set|hash|stream|bitmap|hyperloglog|geo|generic)$/;
const ALSO_CONTAINED = /^(ping|echo|time|dbsize|info|(eval|fcall)(_ro)?)$/;

/** Why a command is not sent to a server, if it is not. One that Redis lacks may be a module's, and do anything. */
function objectionTo(argv: Bytes[]): string | undefined {
  const command = findCommand(argv);
  if (!command) return `${showWord(argv[0], 60)} is not a command that the engine knows`;
  const { name, group, flags } = command;
  const shown = commandLabel(command);
  if (name === 'flushdb') return 'FLUSHDB may delete the keys of another client';
  if (group === 'transactions') return `${shown} cannot be used in the transaction that holds the case`;
  if (name === 'copy' && argv.slice(3).some((word) => /^db$/i.test(word)))
    return 'COPY with DB reaches beyond the database';
  const contained = DATA_GROUPS.test(group) && !flags.includes('admin') && !/^(move|migrate|wait|waitaof)$/.test(name);
  return contained || ALSO_CONTAINED.test(name) ? undefined : `${shown} reaches beyond the database`;
}

/** No ACL rule tells COPY from COPY with DB, which a script might send only on the server. */
function mayNameDatabase(testCase: Case, { scripts }: PlayOptions): boolean {
  const words = testCase.steps.flatMap((step) =>
    step.kind === 'call' ? step.args : step.kind === 'command' ? step.argv : [],
  );
  const sources = callsOf(testCase).map(({ script }) => scripts.get(script)?.script.bytes ?? '');
  return [...words, ...sources].some((text) => /(^|["'[])db($|["'\]])/i.test(text));
}

/** Plays a case, and records the keys, commands and libraries that it uses. */
function playAndRecord(
  testCase: Case,
  options: PlayOptions,
): { verdict: Verdict; objection?: Verdict; stopped: boolean; plan: Plan } {
  const keys = new BytesSet();
  let copies = false;
  let objection: Verdict | undefined;
  let engine: Engine | undefined;

  function refuse(reason: string, line: number): void {
    objection ??= {
      status: 'error',
      message: `not sent to the server: ${reason}`,
      location: { file: testCase.file, line },
    };
  }

  function addKey(key: Bytes): void {
    if (keys.size <= MAX_LIVE_KEYS) keys.add(key);
  }

  function note(argv: Bytes[], line: number = testCase.line): void {
    const reason = objectionTo(argv);
    const command = findCommand(argv);
    if (reason) refuse(reason, line);
    if (command) for (const at of keyPositions(command, argv)) addKey(argv[at]);
    copies ||= command?.name === 'copy';
  }

  function watch(fresh: Engine): ScriptObserver {
    engine = fresh;
    fresh.keyspace.listen((_, key) => addKey(key));
    return { calling: (argv) => note(argv) };
  }

  for (const step of testCase.steps) {
    if (step.kind === 'command') note(step.argv, step.line);
    if (step.kind === 'call') step.keys.forEach(addKey);
  }
  const { results } = play(testCase, { ...options, watch });
  const { scripts, libraries } = (engine as Engine).scripting;
  const defaults = JSON.stringify(defaultJsonSettings());
  if ([scripts, libraries].some(({ sandbox }) => sandbox && JSON.stringify(sandbox.json) !== defaults)) {
    refuse("it changes cjson's settings, which all scripts of a server share", testCase.line);
  }
  if (copies && mayNameDatabase(testCase, options))
    refuse('it uses COPY and holds the word DB, which may reach beyond the database', testCase.line);
  if (keys.size > MAX_LIVE_KEYS) refuse(`it names more than ${MAX_LIVE_KEYS} keys`, testCase.line);
  return {
    verdict: judge(testCase, results, options.scripts),
    objection,
    stopped: results.some(engineFault),
    plan: {
      keys: [...keys],
      copies,
      libraries: [...libraries.byName.keys()],
      functions: [...libraries.functions.keys()],
    },
  };
}

/** Plays a case with its own clock and with the server's, to learn whether it can be sent, and what it then needs. */
export function planForServer(testCase: Case, options: PlayOptions, serverNow: number): ServerPlan {
  const own = playAndRecord(testCase, options);
  if (own.objection || own.stopped) return { verdict: own.objection ?? own.verdict };
  const live = playAndRecord(testCase, { ...options, frozenAt: serverNow });
  const { status, step, actual } = own.verdict;
  const known = new BytesSet(own.plan.keys);
  const alike =
    !live.stopped &&
    !live.objection &&
    live.verdict.status === status &&
    live.verdict.step === step &&
    live.verdict.actual === actual &&
    live.plan.keys.every((key) => known.has(key));
  if (alike) return { plan: own.plan };
  if (status === 'failed' || status === 'error') return { verdict: own.verdict };
  const message = "it depends on the clock, and a server's cannot be set";
  return { verdict: { status: 'skipped', message, location: { file: testCase.file, line: testCase.line } } };
}
