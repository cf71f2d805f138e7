import { UserError } from '../../core/user-error';

export interface TcpEndpoint {
  host: string;
  port: number;
}

export type Endpoint = TcpEndpoint | { path: string };

/** Paths of PEM files. With no `caFile`, the server's certificate is verified against Node's authorities. */
export interface TlsSettings {
  caFile?: string;
  certFile?: string;
  keyFile?: string;
  /** The name to ask for and to expect in the certificate, where the host is a tunnel. */
  sni?: string;
  /** Any certificate is accepted. */
  insecure?: boolean;
}

/** A live server, as plain data. It may hold passwords, so show only `describeServer` of it. */
export interface ServerAddress {
  /** Tried in turn. There is one, but for Sentinels. */
  endpoints: Endpoint[];
  /** The name under which the Sentinels at `endpoints` know the primary. */
  sentinelMaster?: string;
  /** Present where the connection uses TLS. */
  tls?: TlsSettings;
  db: number;
  username?: string;
  password?: string;
  /** For Sentinels that ask for a password. Without it they get `username` and `password`. */
  sentinelPassword?: string;
  /** The user vouches for the addresses that the cluster or the Sentinels announce, so they may get the password. */
  trustsAnnounced?: boolean;
  /** Nothing that may change data is sent, and the server itself keeps scripts from writing. */
  readOnly?: boolean;
  /** Reads leave the keys' idle times alone, where the server has CLIENT NO-TOUCH and allows it. */
  noTouch?: boolean;
}

export const TRUST_OPTION = 'announced=trust';

const REDIS_PORT = 6379;
const SENTINEL_PORT = 26379;

/** Reads a URL as redis-cli does. No message quotes it, as any part of a mistyped URL may be the password. */
export function parseServerUrl(url: string): ServerAddress {
  const [, scheme, rest] = /^((?:redis|valkey)s?(?:\+sentinel)?|unix):\/\/(.*)$/i.exec(url.trim()) ?? [];
  if (!scheme) throw badUrl('it must start with redis://, rediss://, unix:// or redis+sentinel://');
  const [protocol, sentinel] = scheme.toLowerCase().split('+');
  // A password may hold an unescaped @ or /, and a socket's path may hold an @.
  const at = protocol === 'unix' ? (rest.startsWith('/') ? -1 : rest.indexOf('@/')) : rest.lastIndexOf('@');
  const credentials = at < 0 ? {} : parseCredentials(rest.slice(0, at));
  const [place, query] = splitOnce(rest.slice(at + 1), '?');
  const options = new URLSearchParams(query);
  if ([...options].some(([name, value]) => name !== 'db' && `${name}=${value}` !== TRUST_OPTION)) {
    throw badUrl(`the only options after ? are db and ${TRUST_OPTION}`);
  }
  const trust = options.has('announced') && { trustsAnnounced: true };
  const queryDb = options.get('db') ?? '';

  if (protocol === 'unix') {
    if (!/^\/./.test(place)) throw badUrl('a socket is written unix:///path/to/redis.sock');
    return { endpoints: [{ path: decode(place) }], db: parseDb(queryDb), ...credentials, ...trust };
  }
  const [hosts, ...segments] = place.split('/');
  const server: ServerAddress = { endpoints: [], db: 0, ...credentials, ...trust };
  if (protocol === 'rediss' || protocol === 'valkeys') server.tls = {};
  if (sentinel) {
    server.sentinelMaster = decode(segments.shift() ?? '');
    if (!server.sentinelMaster) throw badUrl("it lacks the primary's name, as in redis+sentinel://HOST:PORT/MASTER");
    server.endpoints = hosts.split(',').map((host) => parseEndpoint(host, SENTINEL_PORT));
  } else {
    if (hosts.includes(',')) throw badUrl('it must name one host; the other nodes of a cluster are found from it');
    server.endpoints = [parseEndpoint(hosts, REDIS_PORT)];
  }
  server.db = parseDb(segments.join('/').replace(/\/$/, '') || queryDb);
  return server;
}

/** The server's URL, with no user name or password. */
export function describeServer({ endpoints, sentinelMaster, tls, db, trustsAnnounced }: ServerAddress): string {
  const place = endpoints.map(describeEndpoint).join(',');
  const isUnix = 'path' in endpoints[0];
  const options = [isUnix && db && `db=${db}`, trustsAnnounced && TRUST_OPTION].filter(Boolean);
  const query = options.length > 0 ? `?${options.join('&')}` : '';
  if (isUnix) return `unix://${place}${query}`;
  const scheme = `${tls ? 'rediss' : 'redis'}${sentinelMaster ? '+sentinel' : ''}`;
  return `${scheme}://${place}${sentinelMaster ? `/${sentinelMaster}` : ''}${db ? `/${db}` : ''}${query}`;
}

export function describeEndpoint(endpoint: Endpoint): string {
  if ('path' in endpoint) return endpoint.path;
  return `${endpoint.host.includes(':') ? `[${endpoint.host}]` : endpoint.host}:${endpoint.port}`;
}

export function hostOf(endpoint: Endpoint): string {
  return 'host' in endpoint ? endpoint.host : 'localhost';
}

/** With no colon the text is a password, as in redis-cli. `user:` names a user alone. */
function parseCredentials(text: string): Pick<ServerAddress, 'username' | 'password'> {
  const [username, password] = text.includes(':') ? splitOnce(text, ':') : ['', text];
  return { ...(username && { username: decode(username) }), ...(password && { password: decode(password) }) };
}

function parseEndpoint(text: string, defaultPort: number): TcpEndpoint {
  const [, ipv6, name, portText] = /^(?:\[([\da-f:.]+)\]|([\p{L}\d_.-]+))(?::(.*))?$/iu.exec(text) ?? [];
  if (!ipv6 && !name) throw badUrl('it lacks a valid host name');
  const port = portText === undefined ? defaultPort : /^\d+$/.test(portText) ? Number(portText) : 0;
  if (port < 1 || port > 65535) throw badUrl('the port must be a number from 1 to 65535');
  return { host: (ipv6 ?? name).toLowerCase(), port };
}

function parseDb(text: string): number {
  if (!/^\d{0,9}$/.test(text)) throw badUrl('the database must be a number, as in redis://HOST:PORT/2');
  return Number(text);
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw badUrl('it has a % that starts no escape; write a percent sign as %25');
  }
}

function splitOnce(text: string, mark: string): [string, string] {
  const at = text.indexOf(mark);
  return at < 0 ? [text, ''] : [text.slice(0, at), text.slice(at + 1)];
}

function badUrl(reason: string): UserError {
  return new UserError(`the server's URL is not valid: ${reason}`);
}
