// The 64-bit XXH3 hash with no seed, which DIGEST shows. The libraries for it are native or asynchronous.
import type { Watchdog } from '../../watchdog';

const SECRET = Buffer.from(
  'b8fe6c3923a44bbe7c01812cf721ad1cded46de9839097db7240a4a4b7b3671fcb79e64eccc0e578825ad07dccff7221' +
    'b8084674f743248ee03590e6813a264c3c2852bb91c300cb88d0658b1b532ea371644897a20df94e3819ef46a9deacd8' +
    'a8fa763fe39c343ff9dcbbc7c70b4f1d8a51e04bcdb45931c89f7ec9d9787364eac5ac8334d3ebc3c581a0fffa1363eb' +
    '170ddd51b7f0da49d316552629d4689e2b16be587d47a1fc8ff8b8d17ad031ce45cb3a8f95160428afd7fbcabb4b407e',
  'hex',
);
const PRIMES_32 = [0x9e3779b1n, 0x85ebca77n, 0xc2b2ae3dn];
const PRIMES = [
  0x9e3779b185ebca87n,
  0xc2b2ae3d27d4eb4fn,
  0x165667b19e3779f9n,
  0x85ebca77c2b2ae63n,
  0x27d4eb2f165667c5n,
];
const STRIPE = 64;
const STRIPES_PER_BLOCK = 16;

const wrap = (value: bigint): bigint => BigInt.asUintN(64, value);
const secret = (at: number): bigint => SECRET.readBigUInt64LE(at);
const spread = (value: bigint, bits: bigint): bigint => value ^ (value >> bits);
const rotate = (value: bigint, bits: bigint): bigint => wrap(value << bits) | (value >> (64n - bits));
const fold = (a: bigint, b: bigint): bigint => wrap(spread(a * b, 64n));
const finish = (value: bigint): bigint => spread(wrap(spread(wrap(value), 37n) * 0x165667919e3779f9n), 32n);

export function xxh3(input: Buffer, watchdog: Watchdog): bigint {
  if (input.length <= 3) return hashTiny(input);
  if (input.length <= 16) return hashShort(input);
  return input.length <= 240 ? hashMedium(input) : hashLong(input, watchdog);
}

function hashTiny(input: Buffer): bigint {
  const { length } = input;
  const packed = (input[0] << 16) | (input[length >> 1] << 24) | input[length - 1] | (length << 8);
  const keyed =
    length === 0 ? secret(56) ^ secret(64) : BigInt((packed ^ SECRET.readInt32LE(0) ^ SECRET.readInt32LE(4)) >>> 0);
  return spread(wrap(spread(wrap(spread(keyed, 33n) * PRIMES[1]), 29n) * PRIMES[2]), 32n);
}

function hashShort(input: Buffer): bigint {
  const { length } = input;
  if (length > 8) {
    const low = input.readBigUInt64LE(0) ^ secret(24) ^ secret(32);
    const high = input.readBigUInt64LE(length - 8) ^ secret(40) ^ secret(48);
    const swapped = input.readBigUInt64BE(0) ^ SECRET.readBigUInt64BE(24) ^ SECRET.readBigUInt64BE(32);
    return finish(BigInt(length) + swapped + high + fold(low, high));
  }
  const multiplier = 0x9fb21c651e98df25n;
  const ends = (BigInt(input.readUInt32LE(0)) << 32n) | BigInt(input.readUInt32LE(length - 4));
  const keyed = ends ^ secret(8) ^ secret(16);
  const mixed = wrap((keyed ^ rotate(keyed, 49n) ^ rotate(keyed, 24n)) * multiplier);
  return spread(wrap((mixed ^ ((mixed >> 35n) + BigInt(length))) * multiplier), 28n);
}

function hashMedium(input: Buffer): bigint {
  const { length } = input;
  const mix = (at: number, key: number): bigint =>
    fold(input.readBigUInt64LE(at) ^ secret(key), input.readBigUInt64LE(at + 8) ^ secret(key + 8));
  let sum = BigInt(length) * PRIMES[0];
  if (length <= 128) {
    for (let at = 0; 2 * at < length; at += 16) sum += mix(at, 2 * at) + mix(length - 16 - at, 2 * at + 16);
    return finish(sum);
  }
  for (let at = 0; at < 128; at += 16) sum += mix(at, at);
  sum = finish(sum);
  for (let at = 128; at + 16 <= length; at += 16) sum += mix(at, at - 125);
  return finish(sum + mix(length - 16, 119));
}

function hashLong(input: Buffer, watchdog: Watchdog): bigint {
  const data = new DataView(input.buffer, input.byteOffset, input.length);
  const keys = new DataView(SECRET.buffer, SECRET.byteOffset, SECRET.length);
  const lanes = BigUint64Array.of(PRIMES_32[2], ...PRIMES.slice(0, 4), PRIMES_32[1], PRIMES[4], PRIMES_32[0]);
  const absorb = (at: number, key: number): void => {
    for (let lane = 0; lane < lanes.length; lane++) {
      const word = data.getBigUint64(at + 8 * lane, true);
      const keyed = word ^ keys.getBigUint64(key + 8 * lane, true);
      lanes[lane ^ 1] += word;
      lanes[lane] += (keyed & 0xffffffffn) * (keyed >> 32n);
    }
  };
  for (let stripe = 0; (stripe + 1) * STRIPE < input.length; stripe++) {
    absorb(stripe * STRIPE, 8 * (stripe % STRIPES_PER_BLOCK));
    if ((stripe + 1) % STRIPES_PER_BLOCK > 0) continue;
    lanes.set(lanes.map((value, lane) => (spread(value, 47n) ^ secret(128 + 8 * lane)) * PRIMES_32[0]));
    watchdog.poll();
  }
  absorb(input.length - STRIPE, 121);
  let sum = BigInt(input.length) * PRIMES[0];
  for (let lane = 0; lane < lanes.length; lane += 2) {
    sum += fold(lanes[lane] ^ secret(11 + 8 * lane), lanes[lane + 1] ^ secret(19 + 8 * lane));
  }
  return finish(sum);
}
