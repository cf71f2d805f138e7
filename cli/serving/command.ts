import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import spawn from 'cross-spawn';
import { UserError } from '../../core/user-error';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** How long the processes that a command left behind get to end by themselves, after SIGTERM. */
const LEFTOVER_GRACE_MS = 2000;
const HAS_PROCESS_GROUPS = process.platform !== 'win32';

/**
 * Runs a command with this process's input and output, and gives its exit code. It has a process group of its own,
 * so that a signal reaches all that it started, once. A second signal ends it by force, and so does `stop`.
 */
export async function runCommand(
  [program, ...args]: string[],
  env: NodeJS.ProcessEnv,
  stop: AbortSignal,
): Promise<number> {
  const child = spawn(program, args, {
    stdio: 'inherit',
    env: { ...process.env, ...env },
    detached: HAS_PROCESS_GROUPS,
  });
  /** Returns false where no process was left to get the signal. */
  const send = (signal: NodeJS.Signals | 0): boolean => {
    try {
      return HAS_PROCESS_GROUPS ? process.kill(-(child.pid as number), signal) : child.kill(signal);
    } catch {
      return false;
    }
  };
  let signals = 0;
  const passOn = (signal: NodeJS.Signals): boolean => send(++signals > 1 ? 'SIGKILL' : signal);
  const passed = HAS_PROCESS_GROUPS ? [...ENDING_SIGNALS, 'SIGQUIT' as const] : ENDING_SIGNALS;
  for (const signal of passed) process.on(signal, passOn);
  stop.addEventListener('abort', () => send('SIGKILL'));
  try {
    return await new Promise((resolve, reject) => {
      child.on('exit', (code, signal) => resolve(code ?? 128 + constants.signals[signal as NodeJS.Signals]));
      child.on('error', ({ code, message }: NodeJS.ErrnoException) => {
        const cause = { ENOENT: 'the command was not found', EACCES: 'it is not executable' }[`${code}`] ?? message;
        reject(new UserError(`cannot run ${program}: ${cause}`));
      });
    });
  } finally {
    const deadline = performance.now() + LEFTOVER_GRACE_MS;
    for (let isLeft = send('SIGTERM'); isLeft && performance.now() < deadline; isLeft = send(0)) await sleep(20);
    send('SIGKILL');
    for (const signal of passed) process.off(signal, passOn);
  }
}
