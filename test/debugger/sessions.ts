import { onTestFinished } from 'vitest';
import { folderWith } from '../support/cli';
import { DapClient } from '../support/dap-client';

/** An adapter that has answered `initialize`, in a folder with these files. It must end when its input does. */
export async function adapterIn(files: Record<string, string | Buffer>, client?: object) {
  const dap = new DapClient(folderWith(files).folder);
  onTestFinished(() => dap.close());
  await dap.initialize(client);
  return dap;
}

/** Launches `a.lua`, which waits for `run()`. */
export async function launch(source: string | string[], config: object = {}, files: Record<string, string> = {}) {
  const dap = await adapterIn({ 'a.lua': [source].flat().join('\n'), ...files });
  await dap.ask('launch', { program: 'a.lua', ...config });
  return dap;
}

/** Launches `a.lua`, and runs it to a breakpoint. */
export async function stopAt(line: number, source: string | string[], config: object = {}) {
  const dap = await launch(source, config);
  await dap.breakAt('a.lua', line);
  const rest = await dap.run();
  if (rest !== `breakpoint a.lua:${line}`) throw new Error(`${rest}: ${dap.console}`);
  return dap;
}
