import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { UserError } from '../../core/user-error';
import type { ServerAddress } from '../../runner/live/server-address';
import {
  type InvalidServer,
  readSavedServers,
  type SavedServer,
  type Scope,
  type ServerSetting,
  secretKey,
} from './saved-server';

export type Passwords = Pick<ServerAddress, 'password' | 'sentinelPassword'>;

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new UserError('Live servers are off in Restricted Mode. Trust this workspace to use them.');
  }
}

/** Where the relative paths of a server start. */
export function baseFolder(): string {
  return vscode.workspace.workspaceFolders?.[0].uri.fsPath ?? homedir();
}

function settings(): Record<Scope, unknown> {
  const values = vscode.workspace.getConfiguration('redisLua').inspect('servers');
  return { user: values?.globalValue, workspace: values?.workspaceValue };
}

/** The saved servers: their addresses in settings, and their passwords in SecretStorage. */
export class ServerStore {
  constructor(private readonly secrets: vscode.SecretStorage) {}

  /** An untrusted workspace has none. */
  read(): { servers: SavedServer[]; invalid: InvalidServer[] } {
    return vscode.workspace.isTrusted ? readSavedServers(settings(), baseFolder()) : { servers: [], invalid: [] };
  }

  named(name: string): SavedServer {
    requireTrust();
    const { servers, invalid } = this.read();
    const server = servers.find((candidate) => candidate.name === name);
    if (server) return server;
    const problem = invalid.find((candidate) => candidate.name === name)?.problem;
    throw new UserError(problem ? `The server ${name} cannot be used. ${problem}` : `No server is named ${name}.`);
  }

  async passwords(address: ServerAddress): Promise<Passwords> {
    return JSON.parse((await this.secrets.get(secretKey(address))) ?? '{}');
  }

  /** What `connectLive` and `connectDryRun` take. */
  async addressWithPasswords({ address }: SavedServer): Promise<ServerAddress> {
    requireTrust();
    return { ...address, ...(await this.passwords(address)) };
  }

  /** Adds a server, or puts it in the place of `previous`. */
  async save(server: SavedServer, passwords: Passwords, previous?: SavedServer): Promise<void> {
    const key = secretKey(server.address);
    if (passwords.password || passwords.sentinelPassword) await this.secrets.store(key, JSON.stringify(passwords));
    else await this.secrets.delete(key);
    await this.replace(server.scope, previous, [server.stored]);
  }

  remove(server: SavedServer): Promise<void> {
    return this.replace(server.scope, server, []);
  }

  /** Leaves the other entries as they are, invalid ones too, and drops a password that no server needs any more. */
  private async replace(scope: Scope, previous: SavedServer | undefined, replacement: ServerSetting[]): Promise<void> {
    const entries = [settings()[scope] ?? []].flat() as (ServerSetting | undefined)[];
    const at = previous ? entries.findIndex((entry) => entry?.name === previous.name) : -1;
    const updated = at < 0 ? [...entries, ...replacement] : entries.toSpliced(at, 1, ...replacement);
    const value = updated.length > 0 ? updated : undefined;
    await vscode.workspace.getConfiguration('redisLua').update('servers', value, scope === 'user');
    if (!previous) return;
    const key = secretKey(previous.address);
    // A workspace's entry for the same server does not keep a password that the user has removed.
    const users = this.read().servers.filter((other) => other.scope === 'user' || other.scope === scope);
    if (!users.some(({ address }) => secretKey(address) === key)) await this.secrets.delete(key);
  }
}
