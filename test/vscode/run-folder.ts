import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

/** A folder that lasts for one test run, where test files share the packaged extension. */
export default function setup() {
  const folder = mkdtempSync(path.join(tmpdir(), 'redis-lua-tests-'));
  process.env.REDIS_LUA_TEST_FOLDER = folder;
  return () => rmSync(folder, { recursive: true, force: true });
}
