// Which of the sandbox's names a server has.
import { type Availability, isAvailable } from '../catalog/availability';
import { API } from '../lua/api';
import type { Dialect } from './dialect';

/** The first versions of a name such as `redis.acl_check_cmd`. */
export function apiAvailability(name: string): Availability {
  const { since = '1.0', only } = API.get(name) ?? {};
  // Valkey began as a copy of Redis 7.2, and got `os` in 8.0.
  return only ? { [only]: since } : { redis: since, valkey: name === 'os' ? '8.0' : since };
}

export function hasApi(dialect: Dialect, name: string): boolean {
  if (name === 'os' || name.startsWith('os.')) return dialect.osLibrary;
  return name === 'server' ? dialect.serverAlias : isAvailable(apiAvailability(name), dialect);
}
