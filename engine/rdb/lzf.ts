// LZF, with which Redis compresses the strings of a dump. Each instruction copies bytes from the input or from earlier output.

const LONGEST_LITERAL = 32;
const LONGEST_MATCH = 264;
const FURTHEST_MATCH = 8192;
/** No instruction gives more than this many bytes for each of its own. */
export const GREATEST_EXPANSION = LONGEST_MATCH / 3;

/** Gives nothing unless the input is valid, and expands to exactly `size` bytes. */
export function expand(input: Buffer, size: number): Buffer | undefined {
  const output = Buffer.alloc(size);
  let written = 0;
  for (let at = 0; at < input.length; ) {
    const control = input[at++];
    if (control < LONGEST_LITERAL) {
      input.copy(output, written, at, at + control + 1);
      written += control + 1;
      at += control + 1;
    } else {
      const count = 2 + (control >> 5) + (control >> 5 === 7 ? input[at++] : 0);
      const distance = ((control & 31) << 8) + input[at++] + 1;
      if (distance > written) return undefined;
      for (const stop = written + count; written < stop; written++) output[written] = output[written - distance];
    }
    if (at > input.length || written > size) return undefined;
  }
  return written === size ? output : undefined;
}

/** Picks the matches that Redis picks, so that the bytes are the same. Gives nothing if they do not fit in `room`. */
export function compress(input: Buffer, room: number): Buffer | undefined {
  const output = Buffer.alloc(room + LONGEST_LITERAL + 4);
  const lastSeen = new Map<number, number>();
  let written = 0;
  let literals = 0;
  /** Notes the three bytes at a position, and gives where some with the same hash were last seen. */
  const note = (at: number): number => {
    const bytes = input.readUIntBE(at, 3);
    const hash = ((bytes >> 8) - bytes * 5) & 0xffff;
    const earlier = lastSeen.get(hash) ?? 0;
    lastSeen.set(hash, at);
    return earlier;
  };
  const addLiteral = (byte: number): void => {
    if (literals === 0) written++;
    output[written++] = byte;
    output[written - ++literals - 1] = literals - 1;
    literals %= LONGEST_LITERAL;
  };
  let at = 0;
  while (at < input.length - 2 && written < room) {
    const from = note(at);
    if (from === 0 || at - from > FURTHEST_MATCH || input.readUIntBE(from, 3) !== input.readUIntBE(at, 3)) {
      addLiteral(input[at++]);
      continue;
    }
    if (written + 4 >= room) return undefined;
    const left = input.length - at - 2;
    // Redis compares the first 19 bytes in one go, where there are enough of them.
    const longest = left > 16 ? Math.min(Math.max(left, 19), LONGEST_MATCH) : left;
    let length = 3;
    while (length < longest && input[from + length] === input[at + length]) length++;
    const offset = at - from - 1;
    output[written++] = (offset >> 8) + (Math.min(length - 2, 7) << 5);
    if (length >= 9) output[written++] = length - 9;
    output[written++] = offset;
    literals = 0;
    at += length;
    if (at < input.length - 2) for (const back of [2, 1]) note(at - back);
  }
  if (written + (literals === 0 ? 4 : 3) > room) return undefined;
  while (at < input.length) addLiteral(input[at++]);
  return output.subarray(0, written);
}
