import { toCpuProfile } from '../core/profile/cpu-profile';
import { formatProfile } from '../core/profile/format-profile';
import { describeEstimate, type Profile } from '../core/profile/profile';
import type { Script } from '../core/script/script';
import type { CallOptions } from './options';
import { reportedPath, writeReport } from './report-files';

export interface ProfiledCall {
  profile: Profile;
  script: Script | undefined;
  stopped: boolean;
}

/** Prints on stderr what the calls would cost Redis, and writes the file for a flame graph. */
export function showProfiles(calls: ProfiledCall[], options: CallOptions): void {
  for (const { profile, script, stopped } of options.profile ? calls : []) {
    const rows = formatProfile(profile, script, { showPath: script ? reportedPath : String });
    process.stderr.write(`${[describeEstimate(profile, stopped), ...rows].join('\n')}\n`);
  }
  if (options.profileFile !== undefined) writeReport(options.profileFile, toCpuProfile(calls));
}
