import { noteWork } from '../../profile/notes';
import type { Scored, SortedSetValue } from '../../values/sorted-set';
import { type Cell, cellOf, cornerOf, FINEST_STEP, hashOf, type Point, pointOf } from './geohash';

/** V8's functions are quick, and good enough unless all of a distance's digits are kept. */
type Trigonometry = Pick<Math, 'sin' | 'cos' | 'asin'>;

/** A circle, a box or a polygon. Its sizes are in `unit`, which is in metres. */
export type Shape = { unit: number } & (Outline | { vertices: Point[] });
type Outline = { radius: number } | { width: number; height: number };

/** The edges of a shape in degrees, and how far it reaches from its centre in metres. */
type Bounds = Record<'west' | 'east' | 'south' | 'north' | 'reach', number>;

export interface Match extends Scored {
  point: Point;
  /** In metres. */
  distance: number;
}

const EARTH_RADIUS = 6372797.560856;
const HALF_EQUATOR = 20037726.37;
const RADIANS = Math.PI / 180;

/** A cell and its neighbours, as steps east and north, in the order in which Redis searches them. */
const DIRECTIONS = [
  [0, 0],
  [0, 1],
  [0, -1],
  [1, 0],
  [-1, 0],
  [1, 1],
  [-1, 1],
  [1, -1],
  [-1, -1],
];

const latitudeDistance = (from: Point, to: Point): number =>
  EARTH_RADIUS * Math.abs(to.latitude * RADIANS - from.latitude * RADIANS);

/** The haversine distance in metres. */
export function distanceBetween(from: Point, to: Point, { sin, cos, asin }: Trigonometry = Math): number {
  const across = sin((to.longitude * RADIANS - from.longitude * RADIANS) / 2);
  if (across === 0) return latitudeDistance(from, to);
  const up = sin((to.latitude * RADIANS - from.latitude * RADIANS) / 2);
  const haversine = up * up + cos(from.latitude * RADIANS) * cos(to.latitude * RADIANS) * across * across;
  return 2 * EARTH_RADIUS * asin(Math.sqrt(haversine));
}

/** The mean of the vertices on the sphere. */
export function centreOf(vertices: Point[]): Point {
  let [x, y, z] = [0, 0, 0];
  for (const { longitude, latitude } of vertices) {
    x += Math.cos(latitude * RADIANS) * Math.cos(longitude * RADIANS);
    y += Math.cos(latitude * RADIANS) * Math.sin(longitude * RADIANS);
    z += Math.sin(latitude * RADIANS);
  }
  return { longitude: Math.atan2(y, x) / RADIANS, latitude: Math.atan2(z, Math.hypot(x, y)) / RADIANS };
}

/** On a flat map, a line eastwards from a point inside crosses an odd number of edges. */
function isInside(vertices: Point[], { longitude, latitude }: Point): boolean {
  const crossings = vertices.filter((from, at) => {
    const to = vertices.at(at - 1) as Point;
    if (from.latitude > latitude === to.latitude > latitude) return false;
    const slope = (to.longitude - from.longitude) / (to.latitude - from.latitude);
    return longitude < from.longitude + slope * (latitude - from.latitude);
  });
  return crossings.length % 2 === 1;
}

/** The distance from the centre, if the point is in the shape. */
function distanceWithin(shape: Shape, centre: Point, point: Point): number | undefined {
  const distance = distanceBetween(centre, point);
  if ('vertices' in shape) return isInside(shape.vertices, point) ? distance : undefined;
  if ('radius' in shape) return distance > shape.radius * shape.unit ? undefined : distance;
  const outside =
    latitudeDistance(point, centre) > (shape.height * shape.unit) / 2 ||
    distanceBetween(point, { longitude: centre.longitude, latitude: point.latitude }) > (shape.width * shape.unit) / 2;
  return outside ? undefined : distance;
}

/** The grid in which nine cells should cover a circle. Cells are narrower near the poles. */
function estimateStep(radius: number, latitude: number): number {
  if (radius === 0) return FINEST_STEP;
  let step = -1;
  for (let reach = radius; reach < HALF_EQUATOR; reach *= 2) step++;
  if (Math.abs(latitude) > 66) step--;
  if (Math.abs(latitude) > 80) step--;
  return Math.min(Math.max(step, 1), FINEST_STEP);
}

function neighbour({ x, y, step }: Cell, east: number, north: number): Cell {
  const mask = 2 ** step - 1;
  return { x: east ? (x + east) & mask : x, y: north ? (y + north) & mask : y, step };
}

function polygonBounds(vertices: Point[], centre: Point): Bounds {
  const [longitudes, latitudes] = (['longitude', 'latitude'] as const).map((axis) =>
    vertices.map((vertex) => vertex[axis]).sort((a, b) => a - b),
  );
  const last = vertices.length - 1;
  const [west, east, south, north] = [longitudes[0], longitudes[last], latitudes[0], latitudes[last]];
  const corners = [west, east].flatMap((longitude) => [south, north].map((latitude) => ({ longitude, latitude })));
  return { west, east, south, north, reach: Math.max(...corners.map((corner) => distanceBetween(centre, corner))) };
}

function outlineBounds(shape: Outline & { unit: number }, { longitude, latitude }: Point): Bounds {
  const [halfWidth, halfHeight] =
    'radius' in shape ? [shape.radius, shape.radius] : [shape.width / 2, shape.height / 2];
  const reach = 'radius' in shape ? shape.radius : Math.sqrt(halfWidth * halfWidth + halfHeight * halfHeight);
  const rise = (shape.unit * halfHeight) / EARTH_RADIUS / RADIANS;
  const widestAt = latitude < 0 ? latitude - rise : latitude + rise;
  const run = (shape.unit * halfWidth) / EARTH_RADIUS / Math.cos(widestAt * RADIANS) / RADIANS;
  return {
    west: longitude - run,
    east: longitude + run,
    south: latitude - rise,
    north: latitude + rise,
    reach: reach * shape.unit,
  };
}

function coveringCells(shape: Shape, centre: Point): Cell[] {
  const { west, east, south, north, reach } =
    'vertices' in shape ? polygonBounds(shape.vertices, centre) : outlineBounds(shape, centre);
  let cell = cellOf(centre, estimateStep(reach, centre.latitude));
  const outerLow = cornerOf(neighbour(cell, -1, -1), 0);
  const outerHigh = cornerOf(neighbour(cell, 1, 1), 1);
  const tooFine =
    outerHigh.latitude < north || outerLow.latitude > south || outerHigh.longitude < east || outerLow.longitude > west;
  if (tooFine && cell.step > 1) cell = cellOf(centre, cell.step - 1);

  const low = cornerOf(cell, 0);
  const high = cornerOf(cell, 1);
  const needless = ([x, y]: number[]): boolean =>
    (y < 0 && low.latitude < south) ||
    (y > 0 && high.latitude > north) ||
    (x < 0 && low.longitude < west) ||
    (x > 0 && high.longitude > east);
  return DIRECTIONS.filter((direction) => cell.step < 2 || !needless(direction)).map(([x, y]) => neighbour(cell, x, y));
}

/** Up to `limit` members in the shape, in the order in which Redis meets them. */
export function searchArea(set: SortedSetValue, shape: Shape, centre: Point, limit: number): Match[] {
  const matches: Match[] = [];
  let previous: number | undefined;
  for (const cell of coveringCells(shape, centre)) {
    const hash = hashOf(cell);
    // In a coarse grid, the way round the world leads to the same cell from both sides.
    if (hash === previous) continue;
    previous = hash;
    const scale = 4 ** (FINEST_STEP - cell.step);
    for (const { member, score } of set.entries(set.countWhile((entry) => entry.score < hash * scale))) {
      if (score >= (hash + 1) * scale) break;
      noteWork('geoPoint');
      const point = pointOf(score);
      const distance = distanceWithin(shape, centre, point);
      if (distance !== undefined && matches.push({ member, score, point, distance }) >= limit) return matches;
    }
  }
  return matches;
}
