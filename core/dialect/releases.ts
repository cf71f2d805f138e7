import { UserError } from '../user-error';

export type Flavor = 'redis' | 'valkey';

/** The series that the dialect table covers, each with the release that a target with no patch number stands for. */
const SERIES: Record<Flavor, string[]> = {
  redis: ['6.2.6', '7.0.12', '7.2.11', '7.4.7', '8.0.4', '8.2.2', '8.4.0', '8.6.2', '8.8.0'],
  valkey: ['7.2.11', '8.0.6', '8.1.4', '9.0.3', '9.1.0'],
};

export const DEFAULT_TARGET = 'redis-8.8';

export const TARGETS: string[] = Object.entries(SERIES).flatMap(([flavor, releases]) =>
  releases.map((release) => `${flavor}-${release.replace(/\.\d+$/, '')}`),
);

/** The server that the engine acts as. */
export interface ServerKind {
  /** Such as `redis-7.2`. By default, `DEFAULT_TARGET`. */
  target?: string;
  /** A cluster, in which every slot but that of a command's keys is on another node. */
  cluster?: boolean;
}

/** The project's server, but for what `overrides` sets. */
export function serverKindOf(project: ServerKind, overrides: ServerKind = {}): ServerKind {
  return { target: overrides.target ?? project.target, cluster: overrides.cluster ?? project.cluster };
}

export interface Release {
  flavor: Flavor;
  /** With all three numbers, such as `7.2.11`. */
  version: string;
}

/** A number that puts versions in order. It is also Lua's `REDIS_VERSION_NUM`. */
export function versionNumber(version: string): number {
  const [major, minor = 0, patch = 0] = version.split('.').map(Number);
  return major * 0x10000 + minor * 0x100 + patch;
}

/** As `versionNumber`, without the patch number. */
export function seriesNumber(version: string): number {
  return versionNumber(version) >> 8;
}

/** Reads `redis-7`, `redis-7.2` or `valkey-9.0.3`. A major version alone means its first series. */
export function releaseOf(target: string): Release {
  const [, flavor, major, minor, patch] = /^(redis|valkey)-(\d+)(?:\.(\d+))?(?:\.(\d+))?$/i.exec(target) ?? [];
  if (!flavor) throw unknownTarget(target);
  const product = flavor.toLowerCase() as Flavor;
  const series = minor === undefined ? `${major}.` : `${major}.${minor}.`;
  const usual = patch === undefined ? SERIES[product].find((release) => release.startsWith(series)) : undefined;
  return { flavor: product, version: usual ?? `${major}.${minor ?? 0}.${patch ?? 0}` };
}

/**
 * Checks a target that a user wrote, and gives it in lower case. The linter also knows the commands of Redis before
 * 6.2, so a project file may name those versions: `allowOlder`.
 */
export function checkTarget(target: string, allowOlder = false): string {
  const { flavor, version } = releaseOf(target);
  const series = SERIES[flavor].map(seriesNumber);
  const wanted = seriesNumber(version);
  const tooOld = wanted < series[0] && !(allowOlder && flavor === 'redis');
  if (tooOld || wanted >> 8 > series[series.length - 1] >> 8) throw unknownTarget(target);
  return target.toLowerCase();
}

function unknownTarget(target: string): UserError {
  return new UserError(`unknown target "${target}". The known targets are ${TARGETS.join(', ')}`);
}

/** Such as `Valkey 9.1`. */
export function describeTarget(target: string = DEFAULT_TARGET): string {
  const { flavor, version } = releaseOf(target);
  return `${flavor === 'redis' ? 'Redis' : 'Valkey'} ${version.replace(/\.\d+$/, '')}`;
}

/** The target for what a live server says of itself. Another product is taken for the Redis version that it claims. */
export function targetOf(product: string | undefined, version: string | undefined): string | undefined {
  const numbers = /^\d+\.\d+(\.\d+)?/.exec(version ?? '')?.[0];
  return numbers && `${product === 'valkey' ? 'valkey' : 'redis'}-${numbers}`;
}
