/** The byte that starts a dumped value, but for a stream's. */
export const TYPE = {
  string: 0,
  list: 1,
  set: 2,
  sortedSetWithTextScores: 3,
  hash: 4,
  sortedSet: 5,
  module: 7,
  listZiplist: 10,
  intset: 11,
  sortedSetZiplist: 12,
  hashZiplist: 13,
  ziplists: 14,
  hashListpack: 16,
  sortedSetListpack: 17,
  listpacks: 18,
  setListpack: 20,
  valkeyHashWithExpiries: 22,
  hashWithExpiries: 24,
  hashListpackWithExpiries: 25,
  array: 28,
};

/** The RDB version that added each type of stream. Valkey's own versions start at 80, and continue from 11. */
export const STREAM_VERSIONS = [9, 10, 11, 13, 14];
export const FIRST_VALKEY_VERSION = 80;

/** How a node of a list, an item of an array, and a part of a module's value are stored. */
export const NODE = { plain: 1, listpack: 2 };
export const ITEM = { string: 0, integer: 1, float: 2, shortString: 3 };
export const MODULE_PART = { end: 0, string: 5 };

/** `ReJSON-RL`, six bits to a letter. A module's ID is that, and ten bits for the version of its format. */
export const JSON_MODULE = 0x45e25238df912c00n >> 10n;
/** The last version in which a document is JSON text. Later releases of the module still read it. */
export const JSON_AS_TEXT = 3n;
