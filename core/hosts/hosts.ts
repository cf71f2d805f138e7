import type { Script } from '../script/script';

const HOST_FILE = /\.(?:[cm]?[jt]sx?|py|go|rb|java|cs|php)$/i;

/** Whether the file's language is one whose strings we read. */
export function isHostFile(file: string): boolean {
  return HOST_FILE.test(file);
}

/** The Redis scripts in a host file's strings, in order. */
export function findHostScripts(_file: string, _text: string): Script[] {
  return [];
}

/** The script whose text is at an offset of the host file. */
export function hostScriptAt(file: string, text: string, offset: number): Script | undefined {
  return findHostScripts(file, text).find(({ segments }) =>
    segments.some(({ source }) => source.start <= offset && offset <= source.end),
  );
}

/** Whether all the bytes are known, so that the script can run and has a SHA1. */
export function isComplete(script: Script): boolean {
  return script.problems.length === 0 && script.segments.every(({ kind }) => kind !== 'hole');
}
