import { existsSync } from 'node:fs';
import path from 'node:path';

const TOOLS = path.join(__dirname, '../../.tools');

/** Where `.ci/install` puts each outside program, and the variable that names another copy. */
const PROGRAMS = {
  redis: { variable: 'REDIS_SERVER', installed: 'redis/bin/redis-server' },
  'redis-cli': { variable: 'REDIS_CLI', installed: 'redis/bin/redis-cli' },
  'redis-6.2': { variable: 'REDIS_6_SERVER', installed: 'redis-6.2/bin/redis-server' },
  'redis-7.0': { variable: 'REDIS_7_0_SERVER', installed: 'redis-7.0/bin/redis-server' },
  'redis-7.2': { variable: 'REDIS_7_2_SERVER', installed: 'redis-7.2/bin/redis-server' },
  'redis-7.4': { variable: 'REDIS_7_4_SERVER', installed: 'redis-7.4/bin/redis-server' },
  'redis-8.6': { variable: 'REDIS_8_6_SERVER', installed: 'redis-8.6/bin/redis-server' },
  'valkey-9.0': { variable: 'VALKEY_9_0_SERVER', installed: 'valkey-9.0/bin/valkey-server' },
  valkey: { variable: 'VALKEY_SERVER', installed: 'valkey/bin/valkey-server' },
  'code-server': { variable: 'CODE_SERVER', installed: 'code-server/bin/code-server', onPath: true },
  'node-20.12': { variable: 'NODE_20', installed: 'node-20.12/bin/node' },
  'node-22': { variable: 'NODE_22', installed: 'node-22/bin/node' },
  'node-24': { variable: 'NODE_24', installed: 'node-24/bin/node' },
  pwsh: { variable: 'PWSH', installed: 'powershell/bin/pwsh', onPath: true },
  chromium: { variable: 'CHROMIUM', onPath: true },
  openssl: { variable: 'OPENSSL', onPath: true },
  nutcracker: { variable: 'NUTCRACKER', installed: '/usr/sbin/nutcracker', onPath: true },
  'redis-py': { variable: 'REDIS_PY_FOLDER', installed: '/usr/lib/python3/dist-packages/redis' },
  unzip: { variable: 'UNZIP_PROGRAM', onPath: true },
  luacheck: { variable: 'LUACHECK', onPath: true },
  selene: { variable: 'SELENE', installed: 'peers/bin/selene', onPath: true },
  'lua-language-server': { variable: 'LUA_LANGUAGE_SERVER', installed: 'peers/bin/lua-language-server', onPath: true },
};

export type Program = keyof typeof PROGRAMS;

/** Servers are never taken from PATH: replies are compared with those of one exact version. */
function findProgram(name: Program): string | undefined {
  const program: { variable: string; installed?: string; onPath?: boolean } = PROGRAMS[name];
  const folders = program.onPath ? (process.env.PATH ?? '').split(path.delimiter) : [];
  return [
    process.env[program.variable],
    program.installed && path.resolve(TOOLS, program.installed),
    ...folders.map((folder) => path.join(folder, name)),
  ].find((file) => file && existsSync(file));
}

export function programPath(name: Program): string {
  const found = findProgram(name);
  if (!found) throw new Error(`${name} is missing: run .ci/install, or set ${PROGRAMS[name].variable}`);
  return found;
}

/** For `describe.skipIf`: skips loudly where a program is missing, and fails under CI=true. */
export function lacks(...names: Program[]): boolean {
  const missing = names.filter((name) => !findProgram(name));
  for (const name of missing) {
    if (process.env.CI === 'true') programPath(name);
    process.stderr.write(`SKIPPED: tests that need ${name}. Run .ci/install, or set ${PROGRAMS[name].variable}.\n`);
  }
  return missing.length > 0;
}
