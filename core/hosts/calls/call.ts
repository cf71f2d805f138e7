// A host program's call of a script. It is plain data, so it outlives the syntax tree.
import type { Bytes } from '../../bytes';
import type { FileRange, Script, SourceFile } from '../../script/script';

/** A name that may tell a value's unit. The value is `factor` times what has this name. */
export interface Measure {
  name: string;
  factor: number;
  /** It is a term of a sum, and so tells only the unit. */
  isTerm?: boolean;
}

/** The name of the measure that a product with 1000 has last. */
export const THOUSAND = '1000';

/** One key or argument that a call passes. */
export interface Input {
  range: FileRange;
  /** As it is written. */
  code: string;
  /** The variable, field or getter that gives it. */
  name?: string;
  /** Its known texts and, between them, an object for each part that is not known. */
  template: (Bytes | object)[];
  /** The nearest first. */
  measures: Measure[];
  /** The client spreads lists, and this may be one. */
  mayBeList: boolean;
  /** A `time.Duration`, which go-redis sends in nanoseconds. */
  isGoDuration?: boolean;
}

export interface InputList {
  items: Input[];
  /** Any number of further items may follow. */
  isOpen: boolean;
}

/** The number that parts keys from arguments, in the clients that take one. */
export interface KeyCount {
  value: number;
  /** Where the call itself has it as a literal. */
  range?: FileRange;
  /** It stands in the script's definition. */
  isDefined: boolean;
}

/** A call that its client cannot take as it is written. */
export interface WrongForm {
  message: string;
  /** The same call, as its client takes it. */
  rewrite?: { range: FileRange; text: string; certain: boolean };
}

export interface Passed {
  keys: InputList;
  args: InputList;
  count?: KeyCount;
  wrongForm?: WrongForm;
}

/** What a call runs. */
export interface Called {
  script: Script;
  /** For a library, the function that `FCALL` names. */
  functionName?: string;
}

export interface ScriptCall extends Passed, Called {
  /** The file that makes the call. */
  source: SourceFile;
  /** From the call's start to the end of its method's name, or of its first line. */
  head: FileRange;
  /** The words that lead to the script: its variable, its SHA's variable, or the name that it is registered under. */
  subject: FileRange;
  client: string;
  /** The files that the call, its script and the script's definition are in. */
  reads: string[];
}

/** A value that is known only at run time, in the text of a script. */
export interface PastedValue {
  script: Script;
  /** Of the value's stand-in, in the script's bytes. */
  offset: number;
  range: FileRange;
  code: string;
}

/** What a host file does with scripts. */
export interface HostUses {
  source: SourceFile;
  calls: ScriptCall[];
  pasted: PastedValue[];
}

export function literalOf({ template }: Input): Bytes | undefined {
  return template.every((part) => typeof part === 'string') ? template.join('') : undefined;
}

/** Whether the list has just as many items as it shows. */
export function isExact({ items, isOpen }: InputList): boolean {
  return !isOpen && !items.some(({ mayBeList }) => mayBeList);
}

/** The items whose positions are known. A value that may be a list is none if the script takes just this many. */
export function placedItems({ items, isOpen }: InputList, taken: number): Input[] {
  const at = items.findIndex(({ mayBeList }) => mayBeList);
  return at < 0 || (!isOpen && items.length === taken) ? items : items.slice(0, at);
}
