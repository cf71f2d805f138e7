import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { callsOf } from '../../core/cases/case';
import { findCaseFiles, loadCaseFile } from '../../core/cases/case-files';
import { ancestors, PROJECT_FILE } from '../../core/project/project';
import { parseAddress } from '../../core/script/address';
import { loadScript } from '../../core/script/load';
import { stampOf } from '../../core/script/source';
import { unlessUserError } from '../../core/user-error';
import { reportFailure } from '../failure';

/**
 * Files are polled: that also sees editors that save by renaming, and folders mounted into a container. The pause
 * grows with the time that a look takes, so a large tree costs little.
 */
const POLL_MS = 200;
const PAUSE_PER_LOOK = 20;
const READER_EXIT_MS = 1000;

/** Each file that the cases depend on, those that are missing too. */
function dependenciesOf(caseFiles: string[]): string[] {
  const files = new Set<string>();
  const note = (file: string): undefined => void files.add(file);
  const cases = caseFiles.flatMap((file) => loadCaseFile(file).cases);
  for (const script of new Set(cases.flatMap(callsOf).map((call) => call.script))) {
    for (const folder of ancestors(path.dirname(parseAddress(script).file))) note(path.join(folder, PROJECT_FILE));
    unlessUserError(() => loadScript(script, note));
  }
  return [...files];
}

/** Runs the cases, and again after each change, until the signal. */
export async function watch(paths: string[], run: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
  const find = (): string[] => unlessUserError(() => findCaseFiles(paths)) ?? [];
  while (!signal.aborted) {
    // Each stamp is taken before its files are read, so that no edit during a run is missed.
    const caseFiles = find();
    const caseStamp = stampOf(caseFiles);
    const dependencies = dependenciesOf(caseFiles);
    const dependencyStamp = stampOf(dependencies);
    await run().catch(reportFailure);
    process.stdout.write('\nWatching for changes. Press Ctrl+C to stop.\n');
    // Only a write shows that a reader such as `head` has exited. So the empty line is written late, to find out.
    const emptyLine = setTimeout(() => process.stdout.write('\n'), process.stdout.isTTY ? 0 : READER_EXIT_MS).unref();
    for (let pause = POLL_MS; !signal.aborted; ) {
      await sleep(pause, undefined, { signal }).catch(() => {});
      const start = performance.now();
      if (stampOf(dependencies) !== dependencyStamp || stampOf(find()) !== caseStamp) break;
      pause = Math.max(POLL_MS, PAUSE_PER_LOOK * (performance.now() - start));
    }
    clearTimeout(emptyLine);
  }
}
