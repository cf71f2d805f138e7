import { blocksServer } from './blocks-server';
import { byteOrderMark } from './byte-order-mark';
import { callMismatch } from './call-mismatch';
import { crossSlot } from './cross-slot';
import { emptyReply } from './empty-reply';
import { emptyUnpack } from './empty-unpack';
import { errorAfterWrite } from './error-after-write';
import { flatReply } from './flat-reply';
import { floatArgument } from './float-argument';
import { floatReturn } from './float-return';
import { forbiddenCommand } from './forbidden-command';
import { functionLibrary } from './function-library';
import { globalWrite } from './global-write';
import { inputMismatch } from './input-mismatch';
import { integerTruthiness } from './integer-truthiness';
import { invalidArgument } from './invalid-argument';
import { jsonRoundTrip } from './json-round-trip';
import { keysIndex } from './keys-index';
import { lossyNumber } from './lossy-number';
import { lossyReturn } from './lossy-return';
import { lostExpiry } from './lost-expiry';
import { maybeFalse } from './maybe-false';
import { newerThanTarget } from './newer-than-target';
import { nilReply } from './nil-reply';
import { partialScript } from './partial-script';
import { pastedValue } from './pasted-value';
import type { Rule } from './rule';
import { statusReply } from './status-reply';
import { stringEscape } from './string-escape';
import { stringNumber } from './string-number';
import { stuckCursor } from './stuck-cursor';
import { syntax } from './syntax';
import { timeUnit } from './time-unit';
import { truncatedUnpack } from './truncated-unpack';
import { unavailableApi } from './unavailable-api';
import { unboundedUnpack } from './unbounded-unpack';
import { uncheckedPcall } from './unchecked-pcall';
import { undeclaredKey } from './undeclared-key';
import { undefinedGlobal } from './undefined-global';
import { unescapedPattern } from './unescaped-pattern';
import { unknownCommand } from './unknown-command';
import { unusedLocal } from './unused-local';
import { valueInKeys } from './value-in-keys';
import { writeInReadonly } from './write-in-readonly';
import { wrongArity } from './wrong-arity';
import { wrongType } from './wrong-type';

/** Every rule, in the order of docs/rules.md. */
export const RULES: readonly Rule[] = [
  syntax,
  unknownCommand,
  wrongArity,
  forbiddenCommand,
  invalidArgument,
  undeclaredKey,
  keysIndex,
  statusReply,
  integerTruthiness,
  emptyReply,
  nilReply,
  maybeFalse,
  stringNumber,
  floatReturn,
  lossyReturn,
  flatReply,
  uncheckedPcall,
  globalWrite,
  undefinedGlobal,
  unavailableApi,
  writeInReadonly,
  functionLibrary,
  unboundedUnpack,
  emptyUnpack,
  truncatedUnpack,
  unusedLocal,
  newerThanTarget,
  lossyNumber,
  stringEscape,
  inputMismatch,
  callMismatch,
  pastedValue,
  blocksServer,
  timeUnit,
  lostExpiry,
  floatArgument,
  wrongType,
  valueInKeys,
  unescapedPattern,
  stuckCursor,
  crossSlot,
  errorAfterWrite,
  jsonRoundTrip,
  byteOrderMark,
  partialScript,
];
