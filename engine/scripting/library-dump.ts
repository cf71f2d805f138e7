// The payload of FUNCTION DUMP: each library's source as an RDB string, then the RDB version and a checksum.
import { type Bytes, toBuffer } from '../../core/bytes';
import { ReplyError } from '../errors';
import type { Watchdog } from '../watchdog';

const RDB_VERSION = 14;
const LIBRARY = 0xf5;
const LIBRARY_BEFORE_RELEASE = 0xf6;
const LONG_LENGTH = 0x80;
const COMPRESSED = 0xc3;
const FOOTER_SIZE = 10;

/** No LZF instruction gives more than this many bytes for each of its own. */
const GREATEST_EXPANSION = 88;

const DAMAGED = new ReplyError('ERR Failed loading library payload');

/** CRC-64/Jones, reflected, in two halves. */
function checksum(data: Buffer): Buffer {
  let low = 0;
  let high = 0;
  for (const byte of data) {
    low ^= byte;
    for (let bit = 0; bit < 8; bit++) {
      const mask = -(low & 1);
      low = ((low >>> 1) | (high << 31)) ^ (mask & 0xac4bc9b5);
      high = (high >>> 1) ^ (mask & 0x95ac9329);
    }
  }
  const sum = Buffer.alloc(8);
  sum.writeInt32LE(low, 0);
  sum.writeInt32LE(high, 4);
  return sum;
}

/** Redis compresses the sources, but also reads them as they are. */
export function dumpLibraries(sources: Bytes[]): Bytes {
  const records = sources.flatMap((source) => {
    const header = Buffer.from([LIBRARY, LONG_LENGTH, 0, 0, 0, 0]);
    header.writeUInt32BE(source.length, 2);
    return [header, toBuffer(source)];
  });
  const body = Buffer.concat([...records, Buffer.from([RDB_VERSION, 0])]);
  return Buffer.concat([body, checksum(body)]).toString('latin1');
}

/** The sources in a payload of this engine or of Redis. */
export function readDump(payload: Bytes, watchdog: Watchdog): Bytes[] {
  const data = toBuffer(payload);
  const end = data.length - FOOTER_SIZE;
  if (end < 0 || data.readUInt16LE(end) > RDB_VERSION || !checksum(data.subarray(0, -8)).equals(data.subarray(-8))) {
    throw new ReplyError('ERR DUMP payload version or checksum are wrong');
  }
  let at = 0;
  const take = (count: number): Buffer => {
    at += count;
    if (at > end) throw DAMAGED;
    return data.subarray(at - count, at);
  };
  const length = (first: number = take(1)[0]): number => {
    if (first < 0x40) return first;
    if (first < LONG_LENGTH) return ((first & 0x3f) << 8) | take(1)[0];
    if (first > LONG_LENGTH) throw DAMAGED;
    return take(4).readUInt32BE();
  };
  const sources: Bytes[] = [];
  while (at < end) {
    const [type] = take(1);
    if (type === LIBRARY_BEFORE_RELEASE) throw new ReplyError('ERR Pre-GA function format not supported');
    if (type !== LIBRARY) throw new ReplyError('ERR given type is not a function');
    const [first] = take(1);
    const stored = first === COMPRESSED ? length() : length(first);
    const size = first === COMPRESSED ? length() : stored;
    if (size > stored * GREATEST_EXPANSION) throw DAMAGED;
    const bytes = take(stored);
    watchdog.reserve(size);
    sources.push((first === COMPRESSED ? expand(bytes, size) : bytes).toString('latin1'));
  }
  return sources;
}

/** LZF: each instruction copies some bytes, either from the input or from earlier output. */
function expand(input: Buffer, size: number): Buffer {
  const output = Buffer.alloc(size);
  let written = 0;
  for (let at = 0; at < input.length; ) {
    const control = input[at++];
    if (control < 32) {
      input.copy(output, written, at, at + control + 1);
      written += control + 1;
      at += control + 1;
    } else {
      const count = 2 + (control >> 5) + (control >> 5 === 7 ? input[at++] : 0);
      const distance = ((control & 31) << 8) + input[at++] + 1;
      if (distance > written) throw DAMAGED;
      for (const stop = written + count; written < stop; written++) output[written] = output[written - distance];
    }
    if (at > input.length || written > size) throw DAMAGED;
  }
  if (written < size) throw DAMAGED;
  return output;
}
