import { type Bytes, toBuffer } from '../../../core/bytes';

export const REGISTER_COUNT = 16384;
/** The bits of a hash that are left after those that pick the register. */
const RANK_BITS = 50;

const SEED = 0xadc83b19n;
const MULTIPLIER = 0xc6a4a7935bd1e995n;

const scramble = (value: bigint): bigint => BigInt.asUintN(64, value * MULTIPLIER);
const fold = (value: bigint): bigint => value ^ (value >> 47n);

/** Austin Appleby's MurmurHash64A. */
function murmur(element: Bytes): bigint {
  const { length } = element;
  const padded = toBuffer(`${element}\0\0\0\0\0\0\0`);
  let hash = SEED ^ scramble(BigInt(length));
  for (let at = 0; at < length; at += 8) {
    const block = padded.readBigUInt64LE(at);
    hash = scramble(hash ^ (at + 8 <= length ? scramble(fold(scramble(block))) : block));
  }
  return fold(scramble(fold(hash)));
}

/** An element's register, and its rank: one more than the number of zeros that end the rest of its hash. */
export function observe(element: Bytes): [register: number, rank: number] {
  const hash = murmur(element);
  let rank = 1;
  for (let rest = Number(hash >> 14n); rank <= RANK_BITS && rest % 2 === 0; rest /= 2) rank++;
  return [Number(hash & 0x3fffn), rank];
}

/** The correction for empty registers. */
function sigma(share: number): number {
  if (share === 1) return Infinity;
  let sum = share;
  for (let power = share * share, weight = 1; sum + power * weight !== sum; power *= power, weight *= 2) {
    sum += power * weight;
  }
  return sum;
}

/** The correction for full registers. */
function tau(share: number): number {
  if (share === 0 || share === 1) return 0;
  let sum = 1 - share;
  for (let root = Math.sqrt(share), weight = 0.5; ; root = Math.sqrt(root), weight /= 2) {
    const next = sum - (1 - root) ** 2 * weight;
    if (next === sum) return sum / 3;
    sum = next;
  }
}

/** Otmar Ertl's improved estimator, from "New cardinality estimation algorithms for HyperLogLog sketches". */
export function estimate(registers: Uint8Array): bigint {
  const histogram = new Uint32Array(64);
  for (let at = 0; at < REGISTER_COUNT; at++) histogram[registers[at]]++;
  let sum = REGISTER_COUNT * tau(1 - histogram[RANK_BITS + 1] / REGISTER_COUNT);
  for (let rank = RANK_BITS; rank >= 1; rank--) sum = (sum + histogram[rank]) / 2;
  sum += REGISTER_COUNT * sigma(histogram[0] / REGISTER_COUNT);
  return BigInt(Math.min(Math.round(((0.5 / Math.LN2) * REGISTER_COUNT * REGISTER_COUNT) / sum), 2 ** 63));
}
