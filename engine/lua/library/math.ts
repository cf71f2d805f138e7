import { acos, asin, atan2, cos, cosh, exp, log, log10, sin, tan } from '../../numeric/elementary';
import { argumentError, checkInt, checkNumber } from '../arguments';
import { libraryError } from '../errors';
import { isNegative, NEGATIVE_NAN, POSITIVE_NAN } from '../numbers';
import { type LuaValue, type NativeFunction, type Results, withShortcuts } from '../values';
import { power } from '../vm/arithmetic';
import { currentThread } from '../vm/running';
import type { State } from '../vm/state';

const RADIANS_PER_DEGREE = Math.PI / 180;

function ofNumber(compute: (x: number) => number): NativeFunction {
  return withShortcuts((args) => compute(checkNumber(args, 0)), {
    with1: (x) => (typeof x === 'number' ? compute(x) : undefined),
  });
}

/** A NaN passes through with its sign. Outside its domain, each function of glibc gives one of a fixed sign. */
function unary(compute: (x: number) => number, invalid = NEGATIVE_NAN): NativeFunction {
  return ofNumber((x) => {
    const result = compute(x);
    if (!Number.isNaN(result)) return result;
    return Number.isNaN(x) ? x : invalid;
  });
}

/** C leaves the order of a call's arguments open, and Redis's build checks the second one first. */
function binary(compute: (x: number, y: number) => number): NativeFunction {
  const native = (args: LuaValue[]): number => {
    const y = checkNumber(args, 1);
    return compute(checkNumber(args, 0), y);
  };
  return withShortcuts(native, {
    with2: (x, y) => (typeof x === 'number' && typeof y === 'number' ? compute(x, y) : undefined),
  });
}

function withNaNs(compute: (x: number, y: number) => number): (x: number, y: number) => number {
  return (x: number, y: number): number => {
    if (Number.isNaN(x) || Number.isNaN(y)) return x + y;
    const result = compute(x, y);
    return Number.isNaN(result) ? NEGATIVE_NAN : result;
  };
}

function frexp(args: LuaValue[]): Results {
  const x = checkNumber(args, 0);
  if (x === 0 || !Number.isFinite(x)) return [x, 0];
  let exponent = Math.floor(Math.log2(Math.abs(x))) + 1;
  // The logarithm rounds up just below a power of two.
  if (Math.abs(scale(x, -exponent)) < 0.5) exponent--;
  return [scale(x, -exponent), exponent];
}

/** `x * 2 ** exponent`, in steps that a double can hold. The part that may round comes last. */
function scale(x: number, exponent: number): number {
  const bounded = Math.max(Math.min(exponent, 3000), -3000);
  const steps = Math.trunc(bounded / 1000);
  let result = x * 2 ** (bounded % 1000);
  for (let i = 0; i < Math.abs(steps); i++) result *= 2 ** (Math.sign(steps) * 1000);
  return result;
}

function ldexp(args: LuaValue[]): Results {
  const exponent = checkInt(args, 1);
  return scale(checkNumber(args, 0), exponent);
}

function modf(args: LuaValue[]): Results {
  const x = checkNumber(args, 0);
  if (Number.isNaN(x)) return [x, x];
  const fraction = Number.isFinite(x) ? Math.abs(x % 1) : 0;
  return [Math.trunc(x), isNegative(x) ? -fraction : fraction];
}

/** `math.max` and `math.min`, which differ from JavaScript's for a NaN and for -0. */
function extreme(beats: (x: number, best: number) => boolean): NativeFunction {
  const choose = (best: number, x: number): number => (beats(x, best) ? x : best);
  const native = (args: LuaValue[]): number => {
    let best = checkNumber(args, 0);
    for (let i = 1; i < args.length; i++) best = choose(best, checkNumber(args, i));
    return best;
  };
  const with2 = (x: LuaValue, y: LuaValue): number | undefined =>
    typeof x === 'number' && typeof y === 'number' ? choose(x, y) : undefined;
  return withShortcuts(native, { with2, with3: (x, y, z) => with2(with2(x, y), z) });
}

const HALF = 2 ** 24;
const GREATEST_RANDOM = 2 ** 31 - 1;

/** `lrand48`: the top 31 bits of `x = 0x5deece66d * x + 11`, modulo 2 ** 48. */
function nextRandom({ random }: State): number {
  const low = random.low * 0xece66d + 11;
  random.high = (random.high * 0xece66d + random.low * 0x5de + Math.floor(low / HALF)) % HALF;
  random.low = low % HALF;
  return random.high * 128 + (random.low >>> 17);
}

function random(args: LuaValue[]): Results {
  const fraction = (nextRandom(currentThread().state) % GREATEST_RANDOM) / GREATEST_RANDOM;
  if (args.length === 0) return fraction;
  if (args.length > 2) throw libraryError('wrong number of arguments');
  const low = args.length === 2 ? checkInt(args, 0) : 1;
  const high = checkInt(args, args.length - 1);
  if (low > high) throw argumentError(args.length - 1, 'interval is empty');
  return Math.floor(fraction * ((high - low + 1) | 0)) + low;
}

/** `srand48`. */
function randomseed(args: LuaValue[]): Results {
  const seed = checkInt(args, 0);
  Object.assign(currentThread().state.random, { high: seed >>> 8, low: ((seed & 0xff) << 16) | 0x330e });
  return [];
}

export const MATH_FUNCTIONS: Record<string, NativeFunction> = {
  abs: ofNumber(Math.abs),
  acos: unary(acos, POSITIVE_NAN),
  asin: unary(asin, POSITIVE_NAN),
  atan2: binary(withNaNs(atan2)),
  atan: unary((x) => atan2(x, 1)),
  ceil: ofNumber(Math.ceil),
  cosh: unary(cosh),
  cos: unary(cos),
  deg: ofNumber((x) => x / RADIANS_PER_DEGREE),
  exp: unary(exp),
  floor: ofNumber(Math.floor),
  fmod: binary(withNaNs((x, y) => x % y)),
  frexp,
  ldexp,
  log10: unary(log10, POSITIVE_NAN),
  log: unary(log, POSITIVE_NAN),
  max: extreme((x, best) => x > best),
  min: extreme((x, best) => x < best),
  modf,
  pow: binary(power),
  rad: ofNumber((x) => x * RADIANS_PER_DEGREE),
  random,
  randomseed,
  sinh: unary(Math.sinh),
  sin: unary(sin),
  sqrt: unary(Math.sqrt),
  tanh: unary(Math.tanh),
  tan: unary(tan),
};
