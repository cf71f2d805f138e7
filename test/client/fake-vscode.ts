// The part of VS Code's API that the tests of the editor's logic need. Use it with
// `vi.mock('vscode', () => import('../fake-vscode'))`.
import { vi } from 'vitest';

/** Stores copies, as VS Code stores JSON. */
export function memento(initial: Record<string, unknown> = {}) {
  const values = new Map(Object.entries(initial).map(([key, value]) => [key, JSON.stringify(value)]));
  return {
    get: (key: string, fallback?: unknown) => (values.has(key) ? JSON.parse(values.get(key) as string) : fallback),
    update: async (key: string, value: unknown) =>
      void (value === undefined ? values.delete(key) : values.set(key, JSON.stringify(value))),
    keys: () => [...values.keys()],
  };
}

export function secretStorage(initial: Record<string, string> = {}) {
  const values = new Map(Object.entries(initial));
  return {
    values,
    get: async (key: string) => values.get(key),
    store: async (key: string, value: string) => void values.set(key, value),
    delete: async (key: string) => void values.delete(key),
  };
}

export class EventEmitter<T> {
  private listeners: ((value: T) => void)[] = [];
  event = (listener: (value: T) => void) => void this.listeners.push(listener);
  fire(value: T) {
    for (const listener of this.listeners) listener(value);
  }
}

/** The `redisLua.servers` setting. */
export const settings: { globalValue?: unknown; workspaceValue?: unknown; onChange?: () => void } = {};

export const workspace = {
  isTrusted: true,
  workspaceFolders: [],
  getConfiguration: () => ({
    inspect: () => settings,
    async update(_: string, value: unknown, isGlobal: boolean) {
      settings[isGlobal ? 'globalValue' : 'workspaceValue'] = value;
      settings.onChange?.();
    },
  }),
};

export const window = {
  showInformationMessage: vi.fn(),
  showWarningMessage: vi.fn(),
  showQuickPick: vi.fn(),
  withProgress: (_: unknown, job: (...args: unknown[]) => unknown) => job({}, { onCancellationRequested() {} }),
};

export const ProgressLocation = { Notification: 15 };
