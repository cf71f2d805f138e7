import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { type Reply, toInteger } from '../../../core/reply';
import type { Connection } from '../../connection';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { asin, cos, sin } from '../../numeric/elementary';
import { SortedSetValue } from '../../values/sorted-set';
import type { Family, Handler } from '../handler';
import { integerArgument, rangedArgument } from '../numbers';
import { partialSort } from '../partial-sort';
import { doubleArgument } from '../sorted-set/scores';
import { centreOf, distanceBetween, type Match, type Shape, searchArea } from './area';
import type { Point } from './geohash';
import { distanceReply, memberPoint, pointArgument, pointReply, unitArgument } from './points';

/** Which words a command takes beyond the common ones. */
type Variant = 'radius' | 'radius-read-only' | 'search' | 'search-store';

interface Query {
  dialect: Dialect;
  set: SortedSetValue | undefined;
  /** With no set, a member has no point, and none is needed. */
  centre?: Point;
  origin?: 'frommember' | 'fromlonlat' | 'bypolygon';
  shape?: Shape;
  flags: Set<string>;
  order?: 'asc' | 'desc';
  count?: number;
  destination?: Bytes;
  storesDistance?: boolean;
}

const DETAILS = ['withdist', 'withhash', 'withcoord'];

function circleArgument(argv: Bytes[], at: number, dialect: Dialect): Shape {
  const radius = doubleArgument(argv[at], 'ERR need numeric radius');
  if (radius < 0) throw new ReplyError('ERR radius cannot be negative');
  return { radius, unit: unitArgument(argv[at + 1], dialect) };
}

function boxArgument(argv: Bytes[], at: number, dialect: Dialect): Shape {
  const width = doubleArgument(argv[at], 'ERR need numeric width');
  const height = doubleArgument(argv[at + 1], 'ERR need numeric height');
  if (width < 0 || height < 0) throw new ReplyError('ERR height or width cannot be negative');
  return { width, height, unit: unitArgument(argv[at + 2], dialect) };
}

function centreMember({ set, dialect }: Query, member: Bytes): Point | undefined {
  const point = memberPoint(set, member);
  if (!set || point) return point;
  throw new ReplyError(
    dialect.namesMissingGeoMember
      ? `ERR member ${member} does not exist`
      : 'ERR could not decode requested zset member',
  );
}

/** Reads the option at `argv[at]` into the query, and returns how many values it took. */
function readOption(query: Query, argv: Bytes[], at: number, variant: Variant): number {
  const option = argv[at].toLowerCase();
  const left = argv.length - at - 1;
  if (option === 'any' || DETAILS.includes(option)) query.flags.add(option);
  else if (option === 'asc' || option === 'desc') query.order = option;
  else if (option === 'storedist' && variant === 'search-store') query.storesDistance = true;
  else if (option === 'count' && left >= 1) {
    query.count = integerArgument(argv[at + 1]);
    if (query.count <= 0) throw new ReplyError('ERR COUNT must be > 0');
    return 1;
  } else if ((option === 'store' || option === 'storedist') && left >= 1 && variant === 'radius') {
    query.destination = argv[at + 1];
    query.storesDistance = option === 'storedist';
    return 1;
  } else if (variant.startsWith('search')) return readArea(query, argv, at);
  else throw SYNTAX_ERROR;
  return 0;
}

/** The same for the words that give GEOSEARCH its centre and shape. */
function readArea(query: Query, argv: Bytes[], at: number): number {
  const option = argv[at].toLowerCase();
  const left = argv.length - at - 1;
  const { origin = option, shape } = query;
  if (option === 'frommember' && left >= 1 && origin === option) {
    query.origin = option;
    query.centre = centreMember(query, argv[at + 1]);
    return 1;
  }
  if (option === 'fromlonlat' && left >= 2 && origin === option) {
    query.origin = option;
    query.centre = pointArgument(argv, at + 1);
    return 2;
  }
  if (option === 'byradius' && left >= 2 && (!shape || 'radius' in shape)) {
    query.shape = circleArgument(argv, at + 1, query.dialect);
    return 2;
  }
  if (
    option === 'bypolygon' &&
    left >= 2 &&
    origin === option &&
    !shape &&
    query.dialect.hasOption('geosearch', option)
  ) {
    const count = rangedArgument(argv[at + 1], -(2 ** 31), 2 ** 31 - 1, 'ERR invalid number of vertices');
    if (count < 3 || left < 1 + 2 * count)
      throw new ReplyError('ERR GEOSEARCH BYPOLYGON must have at least 3 vertices');
    const vertices = Array.from({ length: count }, (_, index) => pointArgument(argv, at + 2 + 2 * index));
    Object.assign(query, { origin: option, centre: centreOf(vertices), shape: { vertices, unit: 1 } });
    return 1 + 2 * count;
  }
  if (option !== 'bybox' || left < 3 || (shape && !('width' in shape))) throw SYNTAX_ERROR;
  query.shape = boxArgument(argv, at + 1, query.dialect);
  return 3;
}

function checkQuery(query: Query, name: Bytes, variant: Variant): void {
  if (query.destination !== undefined && DETAILS.some((detail) => query.flags.has(detail))) {
    const culprit = variant === 'radius' ? 'STORE option in GEORADIUS' : 'GEOSEARCHSTORE';
    throw new ReplyError(`ERR ${culprit} is not compatible with WITHDIST, WITHHASH and WITHCOORD options`);
  }
  if (variant.startsWith('search')) {
    if (!query.origin) throw new ReplyError(`ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for ${name}`);
    if (!query.shape) throw new ReplyError(`ERR exactly one of BYRADIUS and BYBOX can be specified for ${name}`);
  }
  if (query.flags.has('any') && !query.count) throw new ReplyError('ERR the ANY argument requires COUNT argument');
}

function findMatches({ set, centre, shape, flags, order, count = Infinity }: Query): Match[] {
  if (!set || !centre || !shape) return [];
  const any = flags.has('any');
  const matches = searchArea(set, shape, centre, any ? count : Infinity);
  const sign = order === 'desc' ? -1 : 1;
  const byDistance = (a: Match, b: Match): number => sign * (a.distance - b.distance);
  if (count < matches.length) partialSort(matches, byDistance, 0, count - 1);
  else if (order || (count < Infinity && !any)) matches.sort(byDistance);
  return matches.slice(0, count);
}

function answer(query: Query, argv: Bytes[], from: number, variant: Variant, connection: Connection): Reply {
  for (let at = from; at < argv.length; at++) at += readOption(query, argv, at, variant);
  checkQuery(query, argv[0], variant);
  const { flags, destination, centre } = query;
  const unit = query.shape?.unit ?? 1;
  const matches = findMatches(query);
  if (destination !== undefined) {
    const entries = matches.map(({ member, score, point }) => {
      if (!query.storesDistance || !centre) return { member, score };
      connection.engine.watchdog.poll();
      return { member, score: distanceBetween(centre, point, { sin, cos, asin }) / unit };
    });
    const event = variant === 'search-store' ? 'geosearchstore' : 'georadiusstore';
    return connection.db.storeResult(
      destination,
      SortedSetValue.of(entries, connection.settings),
      event,
      entries.length,
    );
  }
  return matches.map(({ member, score, point, distance }) => {
    const details: Reply[] = [member];
    if (flags.has('withdist')) details.push(distanceReply(distance / unit));
    if (flags.has('withhash')) details.push(toInteger(BigInt(Math.trunc(score))));
    if (flags.has('withcoord')) details.push(pointReply(point, query.dialect));
    return details.length > 1 ? details : member;
  });
}

const newQuery = (key: Bytes, { db, dialect }: Connection): Query => ({
  dialect,
  set: db.read(key, SortedSetValue),
  flags: new Set(),
});

function aroundPoint(variant: Variant): Handler {
  return (argv, connection) => {
    const query = {
      ...newQuery(argv[1], connection),
      centre: pointArgument(argv, 2),
      shape: circleArgument(argv, 4, connection.dialect),
    };
    return answer(query, argv, 6, variant, connection);
  };
}

function aroundMember(variant: Variant): Handler {
  return (argv, connection) => {
    const query = newQuery(argv[1], connection);
    query.centre = centreMember(query, argv[2]);
    // Redis does not look at the radius when the key is missing.
    if (query.set) query.shape = circleArgument(argv, 3, query.dialect);
    return answer(query, argv, 5, variant, connection);
  };
}

export const GEO_SEARCHES: Family = {
  georadius: aroundPoint('radius'),
  georadius_ro: aroundPoint('radius-read-only'),
  georadiusbymember: aroundMember('radius'),
  georadiusbymember_ro: aroundMember('radius-read-only'),
  geosearch: (argv, connection) => answer(newQuery(argv[1], connection), argv, 2, 'search', connection),
  geosearchstore: (argv, connection) =>
    answer({ ...newQuery(argv[2], connection), destination: argv[1] }, argv, 3, 'search-store', connection),
};
