import { homedir } from 'node:os';
import path from 'node:path';
import { isUserError, UserError } from '../../core/user-error';
import { describeServer, parseServerUrl, type ServerAddress } from '../../runner/live/server-address';

const WRITE_POLICIES = ['ask', 'allow', 'never'] as const;
export type WritePolicy = (typeof WRITE_POLICIES)[number];

/** An entry of the `redisLua.servers` setting. Later releases must read what this one stores. */
export interface ServerSetting {
  name: string;
  url: string;
  username?: string;
  writes?: WritePolicy;
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  sni?: string;
  insecure?: boolean;
}

export type Scope = 'user' | 'workspace';

/** A saved server. Its address holds no password. */
export interface SavedServer {
  name: string;
  scope: Scope;
  writes: WritePolicy;
  address: ServerAddress;
  stored: ServerSetting;
}

export interface InvalidServer {
  name: string;
  scope: Scope;
  problem: string;
}

const TEXT_FIELDS = ['name', 'url', 'username', 'caFile', 'certFile', 'keyFile', 'sni'] as const;
const FILE_FIELDS = ['caFile', 'certFile', 'keyFile'] as const;

/** Throws a `UserError` for an entry that is not valid. A relative path starts at `folder`. */
export function readSavedServer(entry: unknown, scope: Scope, folder: string): SavedServer {
  const stored = { ...(entry as ServerSetting) };
  const wrong = TEXT_FIELDS.find((field) => !['string', 'undefined'].includes(typeof stored[field]));
  if (wrong) throw new UserError(`"${wrong}" must be a string.`);
  if (!stored.name?.trim()) throw new UserError('The server needs a name.');
  const { name, url = '', username, writes = 'ask', sni, insecure = false } = stored;
  if (typeof insecure !== 'boolean') throw new UserError('"insecure" must be true or false.');
  if (!WRITE_POLICIES.includes(writes)) throw new UserError('"writes" must be "ask", "allow" or "never".');
  const address = parseServerUrl(url);
  if (address.password !== undefined || 'password' in stored) {
    throw new UserError('A password must not stand in settings. Take it out, and enter it with Edit Server.');
  }
  if (username) address.username = username;
  for (const field of FILE_FIELDS) {
    const file = stored[field];
    if (!file) continue;
    if (!address.tls) throw new UserError('Certificate files need TLS: start the URL with rediss://.');
    address.tls[field] = path.resolve(folder, file.replace(/^~(?=[/\\])/, homedir));
  }
  if (sni || insecure) {
    if (!address.tls) throw new UserError('"sni" and "insecure" need TLS: start the URL with rediss://.');
    address.tls = { ...address.tls, sni: sni || undefined, insecure };
  }
  return { name, scope, writes, address: { ...address, readOnly: writes === 'never' }, stored };
}

/** The host and port alone. */
function serverOf({ address }: SavedServer): string {
  return describeServer({ ...address, db: 0, tls: undefined, trustsAnnounced: false });
}

/** A workspace's settings cannot turn off the write question, or the user's read-only mark. */
function restrict(server: SavedServer, own: SavedServer[]): SavedServer {
  const guarded = own.some((other) => other.writes === 'never' && serverOf(other) === serverOf(server));
  const readOnly = guarded || server.writes === 'never';
  return { ...server, writes: readOnly ? 'never' : 'ask', address: { ...server.address, readOnly } };
}

/** The user's servers, then the workspace's. Of two with one name, the first counts. */
export function readSavedServers(
  settings: Record<Scope, unknown>,
  folder: string,
): { servers: SavedServer[]; invalid: InvalidServer[] } {
  const servers: SavedServer[] = [];
  const invalid: InvalidServer[] = [];
  for (const scope of ['user', 'workspace'] as const) {
    const own = [...servers];
    for (const entry of [settings[scope] ?? []].flat()) {
      try {
        const server = readSavedServer(entry, scope, folder);
        if (servers.some(({ name }) => name === server.name)) throw new UserError('Another server has this name.');
        servers.push(scope === 'user' ? server : restrict(server, own));
      } catch (error) {
        if (!isUserError(error)) throw error;
        invalid.push({
          name: `${(entry as Partial<ServerSetting>)?.name ?? 'No name'}`,
          scope,
          problem: error.message,
        });
      }
    }
  }
  return { servers, invalid };
}

/**
 * Where the passwords for an address are kept in SecretStorage. The key names all that decides who receives them, so a
 * setting that changes the host, the port, TLS or which certificates are trusted finds no password.
 */
export function secretKey(address: ServerAddress): string {
  const { username = 'default', tls } = address;
  // Only where they are set, so that the keys that version 0.1 stored stay valid.
  const checks = tls?.sni || tls?.insecure ? [tls.sni ?? '', !!tls.insecure] : [];
  return JSON.stringify(['server', describeServer({ ...address, db: 0 }), username, tls?.caFile ?? '', ...checks]);
}
