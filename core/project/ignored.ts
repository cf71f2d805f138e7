import path from 'node:path';
import picomatch from 'picomatch';
import { cached } from '../cached';
import { isFile, type ReadText, relativePath } from '../script/source';
import { unlessUserError } from '../user-error';
import { findProject, PROJECT_FILE } from './project';

type Test = (file: string) => boolean;

/** Tells whether a project file above an absolute path lists it under `ignore`. It reads each project file once. */
export function ignoredByProject(read?: ReadText): Test {
  const byFolder = new Map<string, Test[]>();
  const testsIn = (folder: string): Test[] =>
    cached(byFolder, folder, () => {
      const above = path.dirname(folder);
      const own = isFile(path.join(folder, PROJECT_FILE)) ? readTest(folder, read) : [];
      return above === folder ? own : [...own, ...testsIn(above)];
    });
  return (file) => testsIn(path.dirname(file)).some((test) => test(file));
}

/** What a search of a folder keeps of the files that it found. A folder that is itself ignored was asked for. */
export function withoutIgnored(files: string[], folder: string): string[] {
  const isIgnored = ignoredByProject();
  return isIgnored(path.resolve(folder)) ? files : files.filter((file) => !isIgnored(file));
}

function readTest(root: string, read: ReadText | undefined): Test[] {
  // A broken project file is reported when a script of that project is loaded.
  const globs = unlessUserError(() => findProject(root, read).ignore) ?? [];
  const withContents = (glob: string): string[] => ['', '/**'].map((end) => glob.replace(/^!?(\.?\/)?|\/$/g, '') + end);
  const listed = globs.filter((glob) => !glob.startsWith('!')).flatMap(withContents);
  const excepted = globs.filter((glob) => glob.startsWith('!')).flatMap(withContents);
  if (listed.length === 0) return [];
  const matches = picomatch(listed.filter(Boolean), { dot: true, ignore: excepted.filter(Boolean) });
  return [(file) => matches(relativePath(root, file))];
}
