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

/**
 * The secret of one address: the passwords of each saved server there. Version 0.1 stored one set for all of them, at
 * the top level. That set stays, and serves each server that has none of its own.
 */
interface Secret extends Passwords {
  servers?: ({ name: string } & Passwords)[];
}

export function hasPassword({ password, sentinelPassword }: Passwords): boolean {
  return Boolean(password || sentinelPassword);
}

export function requireTrust(): void {
  if (!vscode.workspace.isTrusted) {
    throw new UserError('Live servers are off in Restricted Mode. Trust this workspace to use them.');
  }
}

/** Where the relative paths of a server start. */
export function baseFolder(): string {
  return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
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

  /** An entry that was written in settings by hand has no passwords of its own, and uses those of its address. */
  async passwords({ name, address }: SavedServer): Promise<Passwords> {
    const secret = await this.readSecret(address);
    const { servers = [] } = secret;
    const { password, sentinelPassword } =
      servers.find((entry) => entry.name === name) ?? [secret, ...servers].find(hasPassword) ?? {};
    return { password, sentinelPassword };
  }

  /** What `connectLive` and `connectDryRun` take. */
  async addressWithPasswords(server: SavedServer): Promise<ServerAddress> {
    requireTrust();
    return { ...server.address, ...(await this.passwords(server)) };
  }

  /** Adds a server, or puts it in the place of `previous`. */
  async save(server: SavedServer, passwords: Passwords, previous?: SavedServer): Promise<void> {
    await this.writeSetting(server.scope, previous, [server.stored]);
    if (previous) await this.forgetPasswords(previous, server);
    const secret = await this.readSecret(server.address);
    const others = secret.servers?.filter(({ name }) => name !== server.name) ?? [];
    await this.writeSecret(server.address, { ...secret, servers: [...others, { name: server.name, ...passwords }] });
  }

  async remove(server: SavedServer): Promise<void> {
    await this.writeSetting(server.scope, server, []);
    await this.forgetPasswords(server);
  }

  /** Leaves the other entries as they are, invalid ones too. */
  private async writeSetting(scope: Scope, previous: SavedServer | undefined, added: ServerSetting[]): Promise<void> {
    const entries = [settings()[scope] ?? []].flat() as (ServerSetting | undefined)[];
    const at = previous ? entries.findIndex((entry) => entry?.name === previous.name) : -1;
    const updated = at < 0 ? [...entries, ...added] : entries.toSpliced(at, 1, ...added);
    const value = updated.length > 0 ? updated : undefined;
    await vscode.workspace.getConfiguration('redisLua').update('servers', value, scope === 'user');
  }

  /**
   * A password from version 0.1 is deleted with the last server at its address. A workspace's server does not count for
   * the user's.
   */
  private async forgetPasswords({ name, scope, address }: SavedServer, replacement?: SavedServer): Promise<void> {
    const isShared = this.read().servers.some(
      (other) =>
        other.name !== replacement?.name &&
        (other.scope === 'user' || other.scope === scope) &&
        secretKey(other.address) === secretKey(address),
    );
    const secret = await this.readSecret(address);
    const servers = secret.servers?.filter((entry) => entry.name !== name);
    await this.writeSecret(address, isShared ? { ...secret, servers } : { servers });
  }

  private async readSecret(address: ServerAddress): Promise<Secret> {
    return JSON.parse((await this.secrets.get(secretKey(address))) ?? '{}');
  }

  private async writeSecret(address: ServerAddress, secret: Secret): Promise<void> {
    const key = secretKey(address);
    if ([secret, ...(secret.servers ?? [])].some(hasPassword)) await this.secrets.store(key, JSON.stringify(secret));
    else await this.secrets.delete(key);
  }
}
