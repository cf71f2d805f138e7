import type { Bytes } from '../core/bytes';
import { noteWork } from './profile/notes';
import type { Watchdog } from './watchdog';

const [STAR, ANY, OPEN, CLOSE, NOT, DASH, ESCAPE] = [...'*?[]^-\\'].map((mark) => mark.charCodeAt(0));

/** Redis gives up on a pattern with more runs of stars than this, to save its stack. */
const MOST_STARS = 1000;
const STEPS_PER_POLL = 1 << 16;

/**
 * Redis's glob matching, as in KEYS. All but a star matches one byte, so only the last star ever needs another try,
 * and the time is at most the product of the two lengths.
 */
export function matchesGlob(pattern: Bytes, text: Bytes, ignoreCase = false, watchdog?: Watchdog): boolean {
  if (text === '') return pattern === '';
  if (ignoreCase) return matchesGlob(lowerAscii(pattern), lowerAscii(text), false, watchdog);
  let at = 0;
  let afterStar = -1;
  let retryFrom = 0;
  let stars = 0;
  for (let position = 0, steps = 0; position < text.length; ) {
    if (pattern.charCodeAt(at) === STAR) {
      at = skipStars(pattern, at);
      if (at === pattern.length) return true;
      if (++stars > MOST_STARS) return false;
      afterStar = at;
      retryFrom = position;
    }
    at = matchByte(pattern, at, text.charCodeAt(position++));
    if (at >= 0) continue;
    if (afterStar < 0) return false;
    noteWork('globRetry');
    steps += pattern.length;
    if (steps > STEPS_PER_POLL) {
      steps = 0;
      watchdog?.poll();
    }
    at = afterStar;
    position = ++retryFrom;
  }
  return skipStars(pattern, at) === pattern.length;
}

export function lowerAscii(bytes: Bytes): Bytes {
  return bytes.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

function skipStars(pattern: Bytes, from: number): number {
  let at = from;
  while (pattern.charCodeAt(at) === STAR) at++;
  return at;
}

/** Where the pattern goes on if its item at `at` takes the byte, or else -1. */
function matchByte(pattern: Bytes, at: number, byte: number): number {
  const mark = pattern.charCodeAt(at);
  if (mark === ANY) return at + 1;
  if (mark === OPEN) return matchClass(pattern, at + 1, byte);
  const literal = mark === ESCAPE && at + 1 < pattern.length ? at + 1 : at;
  return pattern.charCodeAt(literal) === byte ? literal + 1 : -1;
}

/** A class that is never closed runs to the pattern's end. Ranges go either way, and compare signed bytes. */
function matchClass(pattern: Bytes, from: number, byte: number): number {
  const negated = pattern.charCodeAt(from) === NOT;
  let found = false;
  let at = negated ? from + 1 : from;
  for (; at < pattern.length && pattern.charCodeAt(at) !== CLOSE; at++) {
    const first = pattern.charCodeAt(at);
    if (first === ESCAPE && at + 1 < pattern.length) {
      if (pattern.charCodeAt(++at) === byte) found = true;
    } else if (at + 2 < pattern.length && pattern.charCodeAt(at + 1) === DASH) {
      at += 2;
      if ((signed(byte) - signed(first)) * (signed(byte) - signed(pattern.charCodeAt(at))) <= 0) found = true;
    } else if (first === byte) {
      found = true;
    }
  }
  return found === negated ? -1 : Math.min(at + 1, pattern.length);
}

function signed(byte: number): number {
  return (byte << 24) >> 24;
}
