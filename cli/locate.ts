import { type Bytes, sha1, toBytes } from '../core/bytes';
import { isComplete } from '../core/hosts/hosts';
import { findScripts } from '../core/project/find-scripts';
import { findProject } from '../core/project/project';
import { splitCommand } from '../core/quoting';
import { firstLine } from '../core/script/address';
import { readMention, whyNoMention } from '../core/script/error-text';
import { locateError, locateRange, toFileRange } from '../core/script/locations';
import type { Script } from '../core/script/script';
import { isLibrary } from '../core/script/shebang';
import { inferSignature } from '../core/script/signature';
import type { Location } from '../core/user-error';
import { reportedPath } from './report-files';

/** The command as redis-cli, MONITOR or a log shows it, up to its first argument. */
const EVAL = /\beval(?:_ro)?["',]*\s+(?:\d+\) )?/i;

/** Whether an `EVAL` in the text sends a script. SLOWLOG keeps the first 128 bytes, and counts the others. */
function sentScriptTest(text: string): ((bytes: Bytes) => boolean) | undefined {
  const command = EVAL.exec(text);
  if (!command) return undefined;
  const rest = toBytes(text.slice(command.index + command[0].length));
  const quoted = /^(?:"(?:[^"\\]|\\.)*"|'[^']*')/s.exec(rest)?.[0];
  const sent = (quoted && splitCommand(quoted)?.[0]) ?? rest;
  const cut = /^(.*?)\.\.\. \((\d+) more bytes\)/s.exec(sent);
  if (cut) return (bytes) => bytes.startsWith(cut[1]) && bytes.length === cut[1].length + Number(cut[2]);
  // With no quotes, the number of keys follows the script.
  return (bytes) =>
    quoted ? bytes === sent : sent.startsWith(bytes) && /^(?: \d|\s*$)/.test(sent.slice(bytes.length));
}

function placesOfFunction(scripts: Script[], name: string, text: string): Location[] {
  return scripts
    .filter(({ bytes }) => isLibrary(bytes))
    .flatMap((script) =>
      inferSignature(script)
        .functions.filter((registered) => registered.name === name)
        .map(({ offset }) => locateError(script, text) ?? locateRange(script, toFileRange(script, offset))),
    );
}

/** Prints where the project has the script that a SHA1, an error or a log line is about. */
export function locate(words: string[]): number {
  const text = words.join(' ');
  const { shas = [], functionName } = readMention(text) ?? {};
  const sends = sentScriptTest(text);
  const starts = shas.length > 0 ? shas : (text.toLowerCase().match(/\b[0-9a-f]{7,39}\b/g) ?? []);
  if (starts.length === 0 && !functionName && !sends) {
    console.error(/^[0-9a-f]+$/i.test(text) ? 'Give from 7 to 40 digits of the SHA1.' : whyNoMention(text));
    return 1;
  }
  const { root } = findProject('.');
  const scripts = findScripts([root]);
  const isMeant = ({ bytes }: Script): boolean =>
    sends?.(bytes) || starts.some((start) => sha1(bytes).startsWith(start));
  const places = functionName
    ? placesOfFunction(scripts, functionName, text)
    : scripts
        .filter((script) => isComplete(script) && isMeant(script))
        .map((script) => locateError(script, text) ?? { file: script.file, line: firstLine(script) });
  for (const place of new Set(places.map(({ file, line }) => `${reportedPath(file)}:${line}`))) console.log(place);
  if (places.length > 0) return 0;
  const advice = 'Any change gives another SHA1, even one of line ends: check out the version that the server ran.';
  console.error(
    functionName ? `No library under ${root} registers ${functionName}.` : `No script under ${root} matches. ${advice}`,
  );
  return 1;
}
