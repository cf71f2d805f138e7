import costs from './costs.json';

/** The kinds of work that a profile counts. `npm run calibrate` measures what each costs on real Redis. */
export const UNITS = [
  // A call of a script, and each key, argument and part of its reply.
  ...['run', 'failedRun', 'resultItem'],
  // Lua's instructions. Any that is not named is a `step`.
  ...['step', 'tableRead', 'tableWrite', 'newTable', 'closure', 'call', 'iterate', 'modulo', 'power'],
  // What those and the libraries do beside. A new string is copied and hashed, and later collected.
  ...['string', 'stringByte', 'integerToString', 'floatToString', 'stringToNumber', 'compareStrings'],
  ...[
    'lengthStep',
    'emptySlot',
    'metatableHop',
    'resize',
    'arraySlot',
    'hashNode',
    'nativeCall',
    'nativeValue',
    'protectedCall',
    'error',
    'coroutine',
  ],
  ...[
    'sortComparison',
    'movedItem',
    'joinedPiece',
    'patternStep',
    'searchedByte',
    'searchStop',
    'formatItem',
    'sha1',
    'sha1Byte',
  ],
  ...['jsonEncoded', 'jsonDecoded', 'jsonNumber', 'jsonByte', 'packed', 'unpacked', 'collected', 'compiledByte'],
  // Any command, with its words and its reply. Its first use in a run is slower, as its code is in no cache.
  ...['command', 'firstUse', 'write', 'word', 'wordByte', 'replyItem', 'newByte', 'replyScore'],
  // Finding and changing elements, by how Redis stores them.
  ...['keyLookup', 'hashLookup', 'skiplistLevel', 'listpackEntry', 'scoredEntry', 'streamCommand', 'streamEntry'],
  // Work on many elements.
  ...['listEntry', 'freedElement', 'freedScored', 'freedPacked', 'scannedKey', 'probedMember', 'combinedMember'],
  ...['combinedScored', 'sortedElement', 'copiedElement', 'bitmapByte', 'hyperLogLog', 'geoPoint', 'lcsCell'],
  ...['randomMember', 'longDouble', 'reportByte', 'globRetry', 'pendingEntry', 'arrayItem', 'sparseByte'],
  // For each element, and each doubling of its collection past the size of the processor's caches.
  'cacheMiss',
] as const;

export type Unit = (typeof UNITS)[number];

/** In nanoseconds. */
export const COSTS = new Map(Object.entries(costs.ns satisfies Record<Unit, number>));
