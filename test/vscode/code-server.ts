import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { programPath } from '../support/programs';

const ROOT = path.join(__dirname, '../..');

interface CodeServer {
  origin: string;
  /** The user's settings.json. */
  settingsFile: string;
  /** Where the remote-control extension listens, once a window is open. */
  socketPath: string;
  stop(): void;
}

export interface ServerOptions {
  /** User settings. */
  settings?: Record<string, unknown>;
  /** Leaves workspace trust on, so the folder opens in Restricted Mode. */
  untrusted?: boolean;
  /** The folders of other extensions to install. */
  extensions?: string[];
}

const SETTINGS = {
  'chat.disableAIFeatures': true,
  'editor.minimap.enabled': false,
  'files.autoSave': 'off',
  'git.enabled': false,
  'json.schemaDownload.enable': false,
  // A busy machine must not make a script time out.
  'redisLua.timeoutMs': 100_000,
  // VS Code would show a notification for each port that any program on the machine opens.
  'remote.autoForwardPorts': false,
  'search.quickOpen.includeHistory': false,
  'security.workspace.trust.startupPrompt': 'never',
  'npm.fetchOnlinePackageInfo': false,
  'telemetry.telemetryLevel': 'off',
  'typescript.disableAutomaticTypeAcquisition': true,
  'typescript.tsserver.useSyntaxServer': 'always',
  'workbench.colorTheme': 'Default Dark Modern',
  // An editor or a panel that is still opening takes the focus a moment later.
  'workbench.quickOpen.closeOnFocusLost': false,
  'workbench.reduceMotion': 'on',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
};

/** The .vsix of this test run. The first test file that needs it packages it. */
function packagedExtension(profile: string): string {
  const vsix = path.join(process.env.REDIS_LUA_TEST_FOLDER ?? profile, 'extension.vsix');
  if (!existsSync(vsix)) {
    const unfinished = `${vsix}.${process.pid}`;
    execFileSync(process.execPath, ['scripts/package.mjs', unfinished], { cwd: ROOT });
    renameSync(unfinished, vsix);
  }
  return vsix;
}

function environment(profile: string): NodeJS.ProcessEnv {
  const env: NodeJS.ProcessEnv = { ...process.env, EXTENSIONS_GALLERY: '{}', TMPDIR: profile };
  for (const name of ['CONFIG_HOME', 'DATA_HOME', 'CACHE_HOME', 'RUNTIME_DIR']) env[`XDG_${name}`] = profile;
  // These would override --bind-addr, or hand the command over to an editor that is already open.
  for (const name of ['PORT', 'CODE_SERVER_HOST', 'VSCODE_IPC_HOOK_CLI']) delete env[name];
  // The launcher runs the first `node` on PATH, and needs the newer one that lies beside it.
  env.PATH = path.dirname(realpathSync(programPath('code-server'))) + path.delimiter + env.PATH;
  return env;
}

function killGroup(child?: ChildProcess) {
  try {
    if (child?.pid) process.kill(-child.pid, 'SIGKILL');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** Installs the packaged extension in a throw-away profile, and serves VS Code on a free loopback port. */
export async function startCodeServer({ settings, untrusted, extensions = [] }: ServerOptions): Promise<CodeServer> {
  const profile = mkdtempSync(path.join(tmpdir(), 'vscode-'));
  const settingsFile = path.join(profile, 'User', 'settings.json');
  const socketPath = path.join(profile, 'control.sock');
  let child: ChildProcess | undefined;
  let log = '';
  const launch = (...args: string[]) => {
    const folders = ['--config', `${profile}/config.yaml`, '--user-data-dir', profile];
    child = spawn(programPath('code-server'), [...folders, '--extensions-dir', `${profile}/extensions`, ...args], {
      env: { ...environment(profile), REMOTE_CONTROL_SOCKET: socketPath },
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    for (const stream of [child.stdout, child.stderr]) stream?.on('data', (data) => (log += data));
    return child;
  };
  const stop = () => {
    process.off('exit', stop);
    killGroup(child);
    child = undefined;
    rmSync(profile, { recursive: true, force: true, maxRetries: 10 });
  };
  process.once('exit', stop);
  try {
    mkdirSync(path.dirname(settingsFile));
    writeFileSync(settingsFile, JSON.stringify({ ...SETTINGS, ...settings }));
    for (const folder of [path.join(__dirname, 'remote-control'), ...extensions]) {
      cpSync(folder, path.join(profile, 'extensions', path.basename(folder)), { recursive: true });
    }
    const [status] = await once(launch('--install-extension', packagedExtension(profile)), 'exit');
    if (status !== 0) throw new Error(`Could not install the extension:\n${log}`);
    const flags = ['--disable-telemetry', '--disable-update-check', '--disable-proxy'];
    if (!untrusted) flags.push('--disable-workspace-trust');
    const server = launch('--bind-addr', '127.0.0.1:0', '--auth', 'none', ...flags);
    const origin = await new Promise<string>((resolve, reject) => {
      server.stdout?.on('data', () => {
        const listening = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(log);
        if (listening) resolve(listening[1]);
      });
      server.once('exit', () => reject(new Error(`code-server stopped:\n${log}`)));
    });
    return { origin, settingsFile, socketPath, stop };
  } catch (error) {
    stop();
    throw error;
  }
}
