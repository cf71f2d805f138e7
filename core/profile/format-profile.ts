import { alignColumns, count } from '../display';
import type { Script } from '../script/script';
import type { Location } from '../user-error';
import { type Cost, formatMs, type Profile } from './profile';
import { formatShare, profileFunctions, profileLines } from './report';

interface ProfileFormat {
  /** How a file is named. */
  showPath(file: string): string;
  /** The most lines, and the most functions, to show. */
  limit?: number;
}

/** What commands did, or nothing where there were none. */
export function describeCommands({ commands, elements }: Cost): string[] {
  return commands === 0 ? ['', ''] : [count(commands, 'command'), count(elements, 'element')];
}

/** A row for each line that ran, which starts with FILE:LINE, and then one for each function. Costliest first. */
export function formatProfile(
  profile: Profile,
  script: Script | undefined,
  { showPath, limit }: ProfileFormat,
): string[] {
  const place = ({ file, line }: Location): string => `${showPath(file)}:${line}`;
  const time = (cost: Cost): string[] => [formatShare(cost, profile), `${formatMs(cost.ns)} ms`];
  const lines = profileLines(profile.nodes, script)
    .slice(0, limit)
    .map((line) => [
      place(line.location),
      ...time(line),
      count(line.runs, 'run'),
      ...describeCommands(line),
      line.code,
    ]);
  const functions = profileFunctions(profile, script)
    .slice(0, limit)
    .map((entry) => [
      `  ${entry.name}`,
      ...time(entry),
      count(entry.calls, 'call'),
      ...describeCommands(entry),
      `at ${place(entry.location)}`,
    ]);
  const start = `Starting the script: ${time({ ...profile, ns: profile.startNs }).join(', ')}`;
  return [
    ...alignColumns(lines),
    start,
    ...(functions.length > 0 ? ['Functions, with what they call:', ...alignColumns(functions)] : []),
  ];
}
