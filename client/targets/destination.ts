import { describeServer } from '../../runner/live/server-address';
import type { SavedServer } from './saved-server';

/** Where the user wants scripts to run. `Targets.open` turns it into a connected `Target`. */
export type Destination = { kind: 'embedded' } | { kind: 'live' | 'dry-run'; server: SavedServer };

export const EMBEDDED: Destination = { kind: 'embedded' };

export function destinationName(destination: Destination): string {
  if (destination.kind === 'embedded') return 'Embedded engine';
  return destination.kind === 'live' ? destination.server.name : `${destination.server.name} (dry run)`;
}

/** For the middle of a sentence, such as `staging (redis://10.0.0.5:6379)`. */
export function describeDestination(destination: Destination): string {
  if (destination.kind === 'embedded') return 'the embedded engine';
  const { name, address } = destination.server;
  const url = describeServer(address);
  return url.endsWith(`//${name}`) ? url : `${name} (${url})`;
}

/** It includes the address, so that a changed setting cannot send runs to another server under the same name. */
export function destinationId(destination: Destination): string {
  if (destination.kind === 'embedded') return 'embedded';
  const { name, address } = destination.server;
  return JSON.stringify([destination.kind, name, describeServer(address)]);
}

export function serverNameIn(id: string): string {
  return JSON.parse(id)[1];
}

export function allDestinations(servers: SavedServer[]): Destination[] {
  const both = (server: SavedServer): Destination[] => [
    { kind: 'live', server },
    { kind: 'dry-run', server },
  ];
  return [EMBEDDED, ...servers.flatMap(both)];
}

export const ICONS = { embedded: 'chip', live: 'server', 'dry-run': 'eye' };

const POLICY_NOTES = { ask: 'asks before writes', allow: 'writes with no question', never: 'read-only' };

/** One line on what a run there can do. */
export function explainDestination(destination: Destination): string {
  if (destination.kind === 'embedded') return 'in memory, no server needed';
  const { address, writes, scope } = destination.server;
  const effect =
    destination.kind === 'live' ? POLICY_NOTES[writes] : 'runs here, on a copy of the keys that it touches';
  return `${describeServer(address)}, ${effect}${scope === 'workspace' ? ", from the workspace's settings" : ''}`;
}
