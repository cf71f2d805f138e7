import { serverKindOf } from '../core/dialect/releases';
import { findScriptBySha } from '../core/project/find-scripts';
import { findProject } from '../core/project/project';
import type { Script } from '../core/script/script';
import { UserError } from '../core/user-error';
import type { Callee } from '../runner/target';
import { call } from './call';
import type { CallOptions } from './options';

export function evalsha(sha: string, inputs: string[], options: CallOptions): Promise<number> {
  if (!/^[\da-f]{40}$/i.test(sha)) throw new UserError(`${sha} is not a SHA1, which has 40 hexadecimal digits`);
  return call(inputs, options, async (typed) => {
    const project = findProject('.');
    const { root } = project;
    let search: { found?: Script } | undefined;
    const callee: Callee = {
      kind: 'sha',
      sha,
      // The folder may be large, and a live run needs the source only after an error.
      get script(): Script | undefined {
        search ??= { found: findScriptBySha(root, sha) };
        return search.found;
      },
    };
    if (options.url !== undefined && !options.dryRun) return { ...typed, callee };
    if (!callee.script) throw new UserError(`no script under ${root} has the SHA1 ${sha}`);
    return { ...typed, callee: { kind: 'script', script: callee.script }, serverKind: serverKindOf(project) };
  });
}
