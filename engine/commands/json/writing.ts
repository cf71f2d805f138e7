// The JSON commands that set, merge, delete or clear values of any type.
import type { Bytes } from '../../../core/bytes';
import { OK } from '../../../core/reply';
import type { Connection } from '../../connection';
import { notImplemented, ReplyError, SYNTAX_ERROR, unlessRefused, wrongArity } from '../../errors';
import { Dict } from '../../keyspace/dict';
import type { KeyEvent } from '../../keyspace/events';
import { type FloatType, JsonArray } from '../../values/json/array';
import { JsonDocument } from '../../values/json/document';
import { parseJson } from '../../values/json/parse';
import {
  childrenOf,
  cloneJson,
  depthOf,
  isArray,
  isNumber,
  isObject,
  type Json,
  MAX_DEPTH,
  type Step,
} from '../../values/json/tree';
import type { Family, Handler } from '../handler';
import {
  compareForChange,
  findMatches,
  NO_SUCH_DOCUMENT,
  NO_SUCH_PATH,
  openDocument,
  optionalPath,
  PACKED_ITEM,
  pathArgument,
  readDocument,
  TOO_DEEP,
  textArgument,
} from './access';
import { type Path, parsePath, toPath } from './path';
import { select, stepsTo } from './select';

const ONLY_AT_ROOT = new ReplyError('ERR new objects must be created at the root');
const FLOAT_TYPES = new Map<Bytes, FloatType>([
  ['FP16', 'F16'],
  ['BF16', 'BF16'],
  ['FP32', 'F32'],
  ['FP64', 'F64'],
]);

/** Where a value goes: in place of an old one, or as a new member. */
interface Place {
  steps: Step[];
  isNew?: boolean;
}

const ROOT: Place[] = [{ steps: [] }];

function checkFormat(format: Bytes): void {
  if (format === 'BSON') throw notImplemented('FORMAT BSON');
  if (format !== 'JSON' && format !== 'STRING') throw new ReplyError('ERR wrong format');
}

/** In the order for a change, and without those that lie inside another. */
function outermost(places: Place[]): Place[] {
  const kept: Place[] = [];
  for (const place of places.sort((a, b) => compareForChange(a.steps, b.steps))) {
    const isInside = ({ steps }: Place): boolean =>
      steps.length > place.steps.length && place.steps.every((step, at) => step === steps[at]);
    while (kept.length > 0 && isInside(kept[kept.length - 1])) kept.pop();
    kept.push(place);
  }
  return kept;
}

function existingPlaces(document: JsonDocument, path: Path, connection: Connection): Place[] {
  return findMatches(document, path, connection).map((match) => ({ steps: stepsTo(match) }));
}

/** Only a path of single names and indices can add a value, and only as the member of an object that exists. */
function newPlaces(document: JsonDocument, path: Path, connection: Connection): Place[] {
  const selectors = parsePath(path);
  const steps = selectors.map((part) =>
    part.kind === 'names' ? part.names : part.kind === 'indices' ? part.indices : [],
  );
  if (steps.some((choices) => choices.length !== 1)) throw new ReplyError('Err wrong static path');
  const name = steps.at(-1)?.[0];
  if (typeof name !== 'string') {
    if (findMatches(document, path, connection).length === 0) throw new ReplyError('ERR array index out of range');
    return [];
  }
  const parents = select(document.root, selectors.slice(0, -1), connection.engine.watchdog);
  return parents.map((parent) => ({ steps: [...stepsTo(parent), name], isNew: true }));
}

function placesToSet(document: JsonDocument, path: Path, connection: Connection, condition?: Bytes): Place[] {
  const existing = condition === 'NX' ? [] : outermost(existingPlaces(document, path, connection));
  return existing.length > 0 || condition === 'XX' ? existing : newPlaces(document, path, connection);
}

function isPackedItem(document: JsonDocument, steps: Step[]): boolean {
  const parent = steps.length > 0 ? document.get(steps.slice(0, -1)) : undefined;
  return isArray(parent) && parent.itemType !== 'mixed';
}

/** Returns whether the value was stored. */
function store(document: JsonDocument, { steps, isNew }: Place, value: Json): boolean {
  const parentSteps = steps.slice(0, -1);
  if (isNew && isPackedItem(document, parentSteps)) throw PACKED_ITEM;
  if (steps.length + depthOf(value) >= MAX_DEPTH) throw TOO_DEEP;
  const exists = document.get(steps) !== undefined;
  if (isNew ? exists || !isObject(document.get(parentSteps)) : !exists) return false;
  document.set(steps, value);
  return true;
}

/** Stores a value in each place, and makes the key if it is missing. Returns whether any place took it. */
function storeAll(connection: Connection, key: Bytes, places: Place[], value: Json, event: KeyEvent): boolean {
  const { db } = connection;
  const document = openDocument(connection, key);
  if (!document) {
    db.set(key, new JsonDocument(value));
    db.notify(key, event);
    return true;
  }
  const copy = (): Json => (places.length > 1 ? cloneJson(value) : value);
  const stored = places.filter((place) => unlessRefused(() => store(document, place, copy()))).length > 0;
  if (stored) db.commitChange(key, event);
  return stored;
}

const set: Handler = (argv, connection) => {
  const path = pathArgument(argv, 2);
  const text = textArgument(argv, 3);
  let condition: Bytes | undefined;
  let floatType: FloatType | undefined;
  for (let at = 4; at < argv.length; at++) {
    const option = textArgument(argv, at).toUpperCase();
    if ((option === 'NX' || option === 'XX') && !condition) {
      condition = option;
    } else if (option === 'FORMAT') {
      checkFormat(textArgument(argv, ++at));
    } else if (option === 'FPHA') {
      floatType = FLOAT_TYPES.get(textArgument(argv, ++at).toUpperCase());
      if (!floatType) throw new ReplyError('ERR invalid FPHA type');
    } else {
      throw SYNTAX_ERROR;
    }
  }
  const document = readDocument(connection, argv[1]);
  const value = parseJson(text, floatType);
  if (!document && condition === 'XX') return null;
  let places = document && condition === 'NX' ? [] : ROOT;
  if (path.query !== '$') {
    if (!document) throw ONLY_AT_ROOT;
    places = placesToSet(document, path, connection, condition);
  }
  return storeAll(connection, argv[1], places, value, 'json.set') ? OK : null;
};

/** Every place is found before any value is set. */
const setMany: Handler = (argv, connection) => {
  const updates: [key: Bytes, places: Place[], value: Json][] = [];
  for (let at = 1; at < argv.length; at += 3) {
    const document = readDocument(connection, argv[at]);
    const path = pathArgument(argv, at + 1);
    const places = path.query === '$' ? ROOT : document && placesToSet(document, path, connection);
    if (!places) throw ONLY_AT_ROOT;
    updates.push([argv[at], places, parseJson(textArgument(argv, at + 2))]);
  }
  for (const update of updates) storeAll(connection, ...update, 'json.mset');
  return OK;
};

/** RFC 7396. It changes `target`, and takes nothing from `patch` without copying it. */
function mergePatch(target: Json | undefined, patch: Json): Json {
  if (!isObject(patch)) return cloneJson(patch);
  const merged = isObject(target) ? target : new Dict<Json>();
  for (const [at, name] of patch.keys.entries()) {
    if (patch.values[at] === null) merged.delete(name);
    else merged.set(name, mergePatch(merged.get(name), patch.values[at]));
  }
  return merged;
}

function mergeInto(document: JsonDocument, place: Place, patch: Json): boolean {
  if (place.isNew) return store(document, place, cloneJson(patch));
  const target = document.get(place.steps);
  if (target === undefined) return false;
  if (isPackedItem(document, place.steps)) throw PACKED_ITEM;
  if (place.steps.length + depthOf(patch) >= MAX_DEPTH) return false;
  document.set(place.steps, mergePatch(target, patch));
  return true;
}

const merge: Handler = (argv, connection) => {
  const path = pathArgument(argv, 2);
  const text = textArgument(argv, 3);
  for (let at = 4; at < argv.length; at += 2) {
    if (textArgument(argv, at).toUpperCase() !== 'FORMAT') throw SYNTAX_ERROR;
    checkFormat(textArgument(argv, at + 1));
  }
  const document = openDocument(connection, argv[1]);
  const patch = parseJson(text);
  if (!document) {
    if (path.query !== '$') throw ONLY_AT_ROOT;
    storeAll(connection, argv[1], ROOT, patch, 'json.merge');
    return OK;
  }
  const existing = existingPlaces(document, path, connection);
  const places = existing.length > 0 ? existing : newPlaces(document, path, connection);
  if (places.filter((place) => mergeInto(document, place, patch)).length === 0) return null;
  connection.db.commitChange(argv[1], 'json.merge');
  return OK;
};

/** A delete that empties the root also deletes the key. */
const remove: Handler = (argv, connection) => {
  const { db } = connection;
  const path = argv.length > 2 ? pathArgument(argv, 2) : toPath();
  const document = openDocument(connection, argv[1]);
  if (!document) return 0;
  const places = outermost(existingPlaces(document, path, connection));
  const deleted = path.query === '$' ? 1 : places.filter(({ steps }) => document.delete(steps)).length;
  if (deleted === 0) return 0;
  if (path.query === '$' || document.size === 0) db.deleteWithoutNotify(argv[1]);
  db.commitChange(argv[1], 'json.del');
  return deleted;
};

const clear: Handler = (argv, connection) => {
  if (argv.length > 3) throw wrongArity('json.clear');
  const document = openDocument(connection, argv[1]);
  if (!document) throw NO_SUCH_DOCUMENT;
  const matches = findMatches(document, optionalPath(argv[2]), connection).filter(({ value }) =>
    isNumber(value) ? Number(value) !== 0 : childrenOf(value).length > 0,
  );
  for (const steps of matches.map(stepsTo)) {
    const value = document.get(steps);
    if (value === undefined) throw NO_SUCH_PATH;
    if (isPackedItem(document, steps)) throw PACKED_ITEM;
    document.set(steps, isArray(value) ? new JsonArray() : isObject(value) ? new Dict() : 0n);
  }
  if (matches.length > 0) connection.db.commitChange(argv[1], 'json.clear');
  return matches.length;
};

export const JSON_WRITING: Family = {
  'json.set': set,
  'json.mset': setMany,
  'json.merge': merge,
  'json.del': remove,
  'json.forget': remove,
  'json.clear': clear,
};
