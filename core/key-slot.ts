// Where a cluster keeps a key.
import type { Bytes } from './bytes';

export const SLOT_COUNT = 16384;

/** What stands between the first `{` and the next `}`, unless that is nothing. Keys with one tag share a slot. */
export function hashTag(key: Bytes): Bytes | undefined {
  const open = key.indexOf('{');
  const close = open < 0 ? -1 : key.indexOf('}', open);
  return close > open + 1 ? key.slice(open + 1, close) : undefined;
}

/** The key's hash slot, as CLUSTER KEYSLOT gives it. */
export function slotOf(key: Bytes): number {
  return crc16(hashTag(key) ?? key) % SLOT_COUNT;
}

/** The XMODEM variant. */
function crc16(bytes: Bytes): number {
  let crc = 0;
  for (let at = 0; at < bytes.length; at++) {
    crc ^= bytes.charCodeAt(at) << 8;
    for (let bit = 0; bit < 8; bit++) crc = ((crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
  }
  return crc;
}
