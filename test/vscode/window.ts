import path from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach } from 'vitest';
import { LONG, openVsCode, type VsCode, type VsCodeOptions } from './driver';

/**
 * One window for the tests of a `describe`. The result is usable once a test runs. With `SCREENSHOTS=FOLDER`, the
 * window is photographed after each test.
 */
export function useWindow(options: () => VsCodeOptions | Promise<VsCodeOptions>) {
  const code = {} as VsCode;
  beforeAll(async () => void Object.assign(code, await openVsCode(await options())), LONG.timeout);
  // A failed test leaves the window in an unknown state, and each later one would only wait for its time to run out.
  let hasFailed = false;
  beforeEach(({ skip }) => skip(hasFailed, 'an earlier test in this window failed'));
  afterEach(async ({ task }) => {
    hasFailed ||= task.result?.state === 'fail';
    const folder = process.env.SCREENSHOTS;
    if (folder) await code.screenshot(path.join(folder, `${task.name.replace(/\W+/g, '-').slice(0, 60)}.png`));
    // VS Code shows three notifications at a time, and holds the rest back.
    await code.execute('notifications.clearAll');
  }, LONG.timeout);
  afterAll(() => code.close?.(), LONG.timeout);
  return code;
}
