// Keyspace notifications, and the setting that turns them on.
import type { Bytes } from '../../core/bytes';
import type { Engine } from '../engine';
import { notImplemented } from '../errors';
import { EVENTS } from '../keyspace/events';

const LETTERS = 'Ag$lshzxeKEtmdnocaSTIV';
/** What `A` stands for. */
const USUAL = [...'g$lshzxetda'];

function lettersOf(setting: Bytes): Set<string> {
  return new Set([...setting].flatMap((letter) => (letter === 'A' ? USUAL : letter)));
}

/** Checks `notify-keyspace-events`, and puts its letters in Redis's order. */
export function parseEventClasses(text: Bytes): Bytes | { refusal: string } {
  const letters = lettersOf(text);
  if ([...letters].some((letter) => !LETTERS.includes(letter))) {
    return { refusal: `Invalid event class character. Use '${LETTERS}'.` };
  }
  if (/[mSTIV]/.test(text)) throw notImplemented('notification of key misses and of single fields (m, S, T, I, V)');
  const among = (order: string[]): string => order.filter((letter) => letters.has(letter)).join('');
  const classes = USUAL.every((letter) => letters.has(letter)) ? 'A' : among([...USUAL, ...'noc']);
  return classes + among(['K', 'E']);
}

export function setNotifications({ keyspace, channels }: Engine, setting: Bytes): void {
  const letters = lettersOf(setting);
  const wanted = new Set(Object.entries(EVENTS).flatMap(([letter, names]) => (letters.has(letter) ? names : [])));
  keyspace.onEvent = undefined;
  if (wanted.size === 0) return;
  keyspace.onEvent = (db, key, event) => {
    if (!wanted.has(event)) return;
    if (letters.has('K')) channels.publish(`__keyspace@${db.index}__:${key}`, event);
    if (letters.has('E')) channels.publish(`__keyevent@${db.index}__:${event}`, key);
  };
}
