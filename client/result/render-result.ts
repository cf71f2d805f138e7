import path from 'node:path';
import { toText } from '../../core/bytes';
import { cached } from '../../core/cached';
import { count, MAX_SHOWN_BYTES, shorten, showBytes, showDuration, showWord, showWords } from '../../core/display';
import { previewReply } from '../../core/format-reply';
import { describeCommands } from '../../core/profile/format-profile';
import { type Cost, describeEstimate, formatMs, type Profile } from '../../core/profile/profile';
import { formatShare, profileFunctions, profileLines } from '../../core/profile/report';
import { isError } from '../../core/reply';
import { locateError, locateLine } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import type { Location } from '../../core/user-error';
import { LOG_LEVELS } from '../../runner/format-trace';
import type { CodePosition, LogLine, TracedCall } from '../../runner/target';
import { button, type Content, element, type Markup } from '../panel/markup';
import type { Run } from '../running/run';
import { destinationName } from '../targets/destination';
import { renderChanges } from './render-changes';
import { notShown, renderReply } from './render-reply';

/** The inputs, commands and log lines that are drawn, of each. All can be opened as text. */
const MAX_SHOWN_LINES = 500;
/** A command and its reply share one table row. */
const WORD_BYTES = 120;
const COMMAND_WORDS = 30;
/** A trace of this length, and a line that repeats only this often, are shown call by call. */
const UNFOLDED_CALLS = 20;
const UNFOLDED_REPEATS = 3;
const SHOWN_REPEATS = 20;
/** The other lines have their share beside the code. */
const PROFILE_ROWS = 10;

/** A link whose action is `open`. It names the file only where that is not the script's own. */
function link(location: Location, script?: Script): Markup {
  const label =
    location.file === script?.file ? `line ${location.line}` : `${path.basename(location.file)}:${location.line}`;
  return button(label, 'open', { look: 'link', argument: JSON.stringify(location) });
}

function lineCell(script: Script | undefined, { line, offset }: CodePosition): Markup {
  return element('td.narrow', script ? link(locateLine(script, line, offset), script) : `line ${line}`);
}

function table<Entry>(entries: Entry[], cells: (entry: Entry) => Content): Content {
  const rows = entries.slice(0, MAX_SHOWN_LINES).map((entry) => element('tr', cells(entry)));
  return [
    element('table', rows),
    entries.length > rows.length && element('p.muted', notShown(entries.length - rows.length)),
  ];
}

function renderCall({ argv, reply }: TracedCall): Content {
  const preview = previewReply(reply, WORD_BYTES).slice(0, MAX_SHOWN_BYTES);
  return [
    `${showWords(argv, COMMAND_WORDS, WORD_BYTES)} `,
    element(`span.answer.${isError(reply) ? 'error' : 'muted'}`, `→ ${preview}`),
  ];
}

/** The calls of one line as one row that unfolds. It holds the first calls, the first that failed, and the last. */
function renderRepeats(calls: TracedCall[]): Markup {
  const names = [...new Set(calls.map(({ argv }) => showWord(argv[0] ?? '', WORD_BYTES).toUpperCase()))];
  const failures = calls.filter(({ reply }) => isError(reply));
  const summary = element('summary', [
    `${count(calls.length, 'call')} of ${names.slice(0, COMMAND_WORDS).join(', ')}`,
    failures.length > 0 && element('span.error', `, ${failures.length} failed`),
  ]);
  const shown = new Set([...calls.slice(0, SHOWN_REPEATS), ...failures.slice(0, 1), calls[calls.length - 1]]);
  const rows = [...shown].map((call) => element('div', renderCall(call)));
  const rest = calls.length > shown.size && element('div.muted', notShown(calls.length - shown.size));
  return element('details', [summary, rows.slice(0, SHOWN_REPEATS), rest, rows.slice(SHOWN_REPEATS)]);
}

/** In a long trace, the calls of a line that repeats are folded, at the place of the first. */
function renderCalls(calls: TracedCall[], script?: Script): Content {
  if (calls.length === 0) return element('p.muted', 'None.');
  const byLine = new Map<string, TracedCall[]>();
  // A whole script may be one Lua line, so its statements count as lines.
  const placeOf = ({ line, offset }: TracedCall): string => `${line} ${offset}`;
  for (const call of calls) cached(byLine, placeOf(call), () => []).push(call);
  const folded = new Set<TracedCall[]>();
  const groups = calls.flatMap((call) => {
    const ofLine = byLine.get(placeOf(call)) ?? [];
    if (calls.length <= UNFOLDED_CALLS || ofLine.length <= UNFOLDED_REPEATS) return [[call]];
    if (folded.has(ofLine)) return [];
    folded.add(ofLine);
    return [ofLine];
  });
  return table(groups, (group) => [
    lineCell(script, group[0]),
    element('td.value', group.length > 1 ? renderRepeats(group) : renderCall(group[0])),
  ]);
}

function renderLogs(logs: LogLine[], script?: Script): Content {
  return table(logs, ({ level, message, ...position }) => [
    lineCell(script, position),
    element('td', [
      element('span.tag', level === 'debug' ? level : LOG_LEVELS[level]),
      element('span.value', shorten(message, MAX_SHOWN_BYTES, toText)),
    ]),
  ]);
}

function renderProfile(profile: Profile, script?: Script): Content {
  const place = (location: Location): Markup =>
    element('td.narrow', script ? link(location, script) : `line ${location.line}`);
  const figures = (cost: Cost, times: string): Content => [
    element('td.narrow', formatShare(cost, profile)),
    element('td.narrow', `${formatMs(cost.ns)} ms`),
    element('td.muted', [times, ...describeCommands(cost)].filter((part) => part !== '').join(', ')),
  ];
  const lines = profileLines(profile.nodes, script).slice(0, PROFILE_ROWS);
  const functions = profileFunctions(profile, script).slice(0, PROFILE_ROWS);
  return [
    element('h2', 'Costliest lines'),
    table(lines, (line) => [place(line.location), figures(line, count(line.runs, 'run'))]),
    functions.length > 0 && [
      element('h2', 'Costliest functions, with what they call'),
      table(functions, (entry) => [
        place(entry.location),
        element('td.value', entry.name),
        figures(entry, count(entry.calls, 'call')),
      ]),
    ],
    element(
      'p.muted',
      'These are estimates: the work that the script did here, at what such work costs on real Redis.',
    ),
  ];
}

function renderInputs({ request, inputs, entryPoint: { signature } }: Run): Content {
  const entries = [
    ...request.keys.map((value, at) => ({ position: `KEYS[${at + 1}]`, name: signature.keys.names[at], value })),
    ...request.args.map((value, at) => ({ position: `ARGV[${at + 1}]`, name: signature.args.names[at], value })),
  ];
  const setup = request.setup?.length ?? 0;
  const skipped = !request.setup && inputs.setup.trim() !== '';
  if (entries.length + setup === 0 && !skipped) return undefined;
  return [
    element('h2', 'Inputs'),
    table(entries, ({ position, name, value }) => [
      element('th.narrow', [element('span.value.muted', position), name && ` ${name}`], { scope: 'row' }),
      element('td.value', showBytes(value)),
    ]),
    setup > 0 && element('p.muted', `${count(setup, 'setup command')} ran first.`),
    skipped && element('p.muted', 'The setup commands did not run: only the embedded engine gets them.'),
  ];
}

function errorLocation({ request, result: { reply, errorOffset } }: Run): Location | undefined {
  const { script } = request.callee;
  return script && isError(reply) ? locateError(script, reply.text, errorOffset) : undefined;
}

/** All that is known of a run, under a row of buttons. */
export function renderResult(run: Run, buttons: Markup[]): Markup {
  const { destination, request, result } = run;
  const { script } = request.callee;
  const { refusal } = result;
  const failedAt = errorLocation(run);
  return element('article', [
    element('h1', run.entryPoint.title),
    element('p.muted', [
      element(`span.tag${destination.kind === 'live' ? '.live' : ''}`, destinationName(destination)),
      `${showDuration(result.elapsedMs)}, at ${new Date(run.finishedAt).toLocaleTimeString()}`,
    ]),
    result.profile && element('p', describeEstimate(result.profile, result.stopped !== undefined)),
    element('div.actions', buttons),
    refusal &&
      element(
        'p.problem',
        [`A real run would be refused: ${refusal.reason}. `, refusal.location && link(refusal.location, script)],
        { role: 'alert' },
      ),
    element('h2', refusal ? 'Reply, if the server allowed it' : 'Reply'),
    element('div.reply', renderReply(result.reply)),
    failedAt && element('p', ['Raised at ', link(failedAt)]),
    result.notes.map((note) => element('p.note', note)),
    run.showsProfile && result.profile && renderProfile(result.profile, script),
    result.changes && [
      element(
        'h2',
        destination.kind === 'dry-run'
          ? `Keys that would change${refusal ? ', if the server allowed it' : ''}`
          : 'Changed keys',
      ),
      renderChanges(result.changes),
    ],
    renderInputs(run),
    result.logs.length > 0 && [element('h2', 'Log'), renderLogs(result.logs, script)],
    result.calls && [element('h2', 'Commands'), renderCalls(result.calls, script)],
    !result.calls &&
      element(
        'p.muted.remark',
        'A live server does not tell the commands that ran, the keys that changed, or what they cost. A dry run shows all three.',
      ),
  ]);
}
