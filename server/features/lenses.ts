import type { CodeLens, Range } from 'vscode-languageserver';
import { sha1 } from '../../core/bytes';
import { canBeCompleted } from '../../core/hosts/holes';
import { toFileRange } from '../../core/script/locations';
import type { FileRange, Script } from '../../core/script/script';
import { isLibrary } from '../../core/script/shebang';
import { inferSignature } from '../../core/script/signature';
import { DEBUG_COMMAND, RUN_COMMAND, type ScriptReference } from '../protocol';

/** Where a script starts in its own file. */
export function startOf(script: Script): FileRange {
  const start = script.host?.start ?? 0;
  return { file: script.file, start, end: start };
}

export function referenceTo(script: Script, uri: string): ScriptReference {
  return script.host ? { uri, offset: startOf(script).start, sha: sha1(script.bytes) } : { uri };
}

export function lens(range: Range, title: string, command: string, reference: ScriptReference): CodeLens {
  // VS Code draws `$(name)` in a title as an icon.
  return { range, command: { title: title.replaceAll('$(', '\\$('), command, arguments: [reference] } };
}

export function runAndDebug(range: Range, reference: ScriptReference, suffix = ''): CodeLens[] {
  return [lens(range, `Run${suffix}`, RUN_COMMAND, reference), lens(range, `Debug${suffix}`, DEBUG_COMMAND, reference)];
}

/** Run and Debug, above a script or above each function of a library. */
export function lensesOf(script: Script, uri: string, toRange: (range: FileRange) => Range): CodeLens[] {
  if (script.host && !canBeCompleted(script)) return [];

  const reference = referenceTo(script, uri);
  const functions = isLibrary(script.bytes) ? inferSignature(script).functions : [];
  if (functions.length === 0) return runAndDebug(toRange(startOf(script)), reference);
  return functions.flatMap(({ name, offset }) => {
    const place = toFileRange(script, offset);
    return runAndDebug(
      toRange(place.file === script.file ? place : startOf(script)),
      { ...reference, functionName: name },
      ` ${name}`,
    );
  });
}
