import type { Bytes } from '../../../core/bytes';
import type { Dialect } from '../../../core/dialect/dialect';
import { doubleReply } from '../../../core/double';
import { NIL_ARRAY, type Reply } from '../../../core/reply';
import { ReplyError, SYNTAX_ERROR } from '../../errors';
import { formatFloat } from '../../lua/numbers';
import { SortedSetValue } from '../../values/sorted-set';
import type { Family, Handler } from '../handler';
import { type AddFlags, addEntries } from '../sorted-set/members';
import { doubleArgument } from '../sorted-set/scores';
import { distanceBetween } from './area';
import { cellOf, FINEST_STEP, geohashText, hashOf, MAX_LATITUDE, type Point, pointOf } from './geohash';

const METRES = new Map([
  ['m', 1],
  ['km', 1000],
  ['ft', 0.3048],
  ['mi', 1609.34],
]);

export function unitArgument(bytes: Bytes, dialect: Dialect): number {
  const metres = METRES.get(dialect.geoUnitsInAnyCase ? bytes.toLowerCase() : bytes);
  if (metres === undefined) throw new ReplyError('ERR unsupported unit provided. please use M, KM, FT, MI');
  return metres;
}

/** The longitude at `argv[at]`, and the latitude after it. */
export function pointArgument(argv: Bytes[], at: number): Point {
  const longitude = doubleArgument(argv[at]);
  const latitude = doubleArgument(argv[at + 1]);
  if (Math.abs(longitude) <= 180 && Math.abs(latitude) <= MAX_LATITUDE) return { longitude, latitude };
  const pair = [longitude, latitude].map((degrees) => formatFloat(degrees, 'f', 6));
  throw new ReplyError(`ERR invalid longitude,latitude pair ${pair.join()}`);
}

export function memberPoint(set: SortedSetValue | undefined, member: Bytes): Point | undefined {
  const score = set?.score(member);
  return score === undefined ? undefined : pointOf(score);
}

export function pointReply({ longitude, latitude }: Point, { longCoordinates }: Dialect): Reply {
  return [longitude, latitude].map(
    (degrees): Reply =>
      longCoordinates
        ? { kind: 'double', text: formatFloat(degrees, 'f', 17).replace(/\.?0+$/, '') }
        : doubleReply(degrees),
  );
}

/** A bulk string even in RESP3. */
export const distanceReply = (distance: number): Reply => (Math.round(distance * 10000) / 10000).toFixed(4);

function eachMember(describe: (point: Point, dialect: Dialect) => Reply, missing: Reply): Handler {
  return (argv, { db, dialect }) => {
    const set = db.read(argv[1], SortedSetValue);
    return argv.slice(2).map((member) => {
      const point = memberPoint(set, member);
      return point ? describe(point, dialect) : missing;
    });
  };
}

export const GEO_POINTS: Family = {
  geoadd(argv, connection) {
    const flags: AddFlags = {};
    let at = 2;
    for (; at < argv.length; at++) {
      const flag = argv[at].toLowerCase();
      if (flag !== 'nx' && flag !== 'xx' && flag !== 'ch') break;
      flags[flag] = true;
    }
    if (at === argv.length || (argv.length - at) % 3 !== 0 || (flags.nx && flags.xx)) throw SYNTAX_ERROR;
    const entries = [];
    for (; at < argv.length; at += 3) {
      entries.push({ member: argv[at + 2], score: hashOf(cellOf(pointArgument(argv, at), FINEST_STEP)) });
    }
    return addEntries(argv[1], entries, flags, connection);
  },
  geopos: eachMember(pointReply, NIL_ARRAY),
  geohash: eachMember(geohashText, null),
  geodist(argv, { db, dialect }) {
    if (argv.length > 5) throw SYNTAX_ERROR;
    const unit = unitArgument(argv[4] ?? 'm', dialect);
    const set = db.read(argv[1], SortedSetValue);
    const from = memberPoint(set, argv[2]);
    const to = memberPoint(set, argv[3]);
    return from && to ? distanceReply(distanceBetween(from, to) / unit) : null;
  },
};
