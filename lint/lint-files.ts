import type { HostUses } from '../core/hosts/calls/call';
import { CallIndex } from '../core/hosts/calls/call-index';
import { findHostUses } from '../core/hosts/calls/find-calls';
import { isHostFile } from '../core/hosts/hosts';
import { type Candidate, readHostScripts } from '../core/project/find-scripts';
import type { ProjectIndex } from '../core/project/project-index';
import { standsAlone } from '../core/script/outline';
import type { Script, SourceFile } from '../core/script/script';
import { readSource } from '../core/script/source';
import type { Report } from './finding';
import { type LintJobs, lintScripts } from './pipeline';

/** For a few named files, parsing each once more costs less than searching a repository for their users. */
const FEW_FILES = 10;

export interface LintResult {
  reports: Report[];
  scriptCount: number;
}

/** Lints the scripts among some files, with their fragments, and the fragments among them, within their users. */
export async function lintFiles(
  candidates: Candidate[],
  index: ProjectIndex,
  lintJobs?: LintJobs,
): Promise<LintResult> {
  for (const { file } of candidates) if (!isHostFile(file)) index.factsOf(file);
  const calls = new CallIndex(index, () => [
    ...new Set(candidates.flatMap(({ named, origin }) => (named ? [] : origin))),
  ]);
  const hostUses: HostUses[] = [];
  const findUses = (source: SourceFile, scripts: Script[]): void => {
    const uses = findHostUses(source, scripts, calls);
    if (uses.calls.length + uses.pasted.length > 0) hostUses.push(uses);
  };
  const strings = candidates.flatMap((candidate) =>
    index.isHost(candidate.file) ? readHostScripts(candidate, index.read, findUses) : [],
  );
  const hosts = new Set(strings.map(({ file }) => file));
  const luaFiles = candidates.filter(({ file }) => !isHostFile(file) && !hosts.has(file));
  const mayHaveUsers = ({ file, named }: Candidate): boolean =>
    !named || luaFiles.length > FEW_FILES || !standsAlone(readSource(file, index.read).bytes);
  for (const origin of new Set(luaFiles.filter(mayHaveUsers).map(({ origin }) => origin)))
    index.addPossibleUsers(origin);

  const asked = new Set(candidates.map(({ file }) => file));
  const roots = new Set<string>();
  for (const { file, named } of luaFiles) {
    const users = index.usersOf(file);
    for (const user of users) roots.add(user);
    if (users.length === 0 && (named || index.isScript(file))) roots.add(file);
  }

  const scripts = [...[...roots].map((file) => index.load(file)), ...strings];
  return {
    reports: await lintScripts(scripts, index, (file) => asked.has(file), { keepsAll: true, hostUses, lintJobs }),
    scriptCount: scripts.length,
  };
}
