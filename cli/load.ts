import { toText } from '../core/bytes';
import { loadRunnable } from '../core/script/load';
import type { ServerOptions } from './options';
import { showReply } from './show-result';
import { withTarget } from './target';

/** Prints a bare line for each file, for a shell to capture. On the engine, it only checks that each compiles. */
export function load(files: string[], options: ServerOptions & { replace?: boolean }): Promise<number> {
  return withTarget(options, async (open) => {
    const scripts = files.map((file) => loadRunnable(file));
    const target = await open();
    let exitCode = 0;
    for (const script of scripts) {
      const reply = await target.load(script, options.replace);
      if (typeof reply === 'string') process.stdout.write(`${toText(reply)}\n`);
      else exitCode = Math.max(exitCode, showReply(reply, script));
    }
    return exitCode;
  });
}
