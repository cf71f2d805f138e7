import type { Bytes } from '../bytes';

/** A user's file, as the editor shows it: decoded, with no BOM. */
export interface SourceFile {
  path: string;
  text: string;
}

/** Offsets in a file's text, in UTF-16 units. */
export interface FileRange {
  file: string;
  start: number;
  end: number;
}

/** Where a run of a script's bytes comes from. */
export interface Segment {
  /** Offsets in the script's bytes. */
  start: number;
  end: number;
  source: FileRange;
  /**
   * `copy`: the file's text as it stands. `escape`: bytes that a host language spells otherwise. `hole`: a stand-in
   * for an interpolated value that we cannot know. `added`: bytes of ours, such as a line end after an include.
   */
  kind: 'copy' | 'escape' | 'hole' | 'added';
  /** What the host program calls the value of a hole. A hole with no name cannot be filled in. */
  name?: string;
}

/** Something wrong with how a script is put together, such as a missing include. */
export interface AssemblyProblem {
  range: FileRange;
  message: string;
}

/** Where a script stands in its host file. Offsets are in that file's text. */
export interface HostString {
  /** The variable, constant, field or key that the string is assigned to, or else the enclosing function. */
  name?: string;
  /** Other names that an address may use, such as the function around a variable. */
  otherNames: string[];
  /** The first of all its names that picks no other script of the file. */
  uniqueName?: string;
  /** The expression that makes the string. Constants that it uses may stand anywhere, also in other files. */
  start: number;
  end: number;
  /** The start of the declaration or call that holds the expression. */
  statementStart: number;
  /** The host's comment above the string, if it names inputs. */
  comment?: string;
  /** The files that were read for the constants of its file. A short constant leaves no segment in its own file. */
  filesRead: string[];
  /** A call such as `eval` gets it, so the program makes no further change to it. */
  isSentAsItIs?: boolean;
  /** It passes through code that we do not follow, such as a minifier, so Redis may know it by another SHA1. */
  isRewritten?: boolean;
  /** It is only a part of a script. It is checked, but not listed. */
  isFragment: boolean;
}

/** The bytes that Redis would get, and the way back from each to a file. Plain data, so it can cross threads. */
export interface Script {
  /** The file that the user would call the script: a `.lua` file, or the host file of a string. */
  file: string;
  /** Only for a string in a host file. */
  host?: HostString;
  bytes: Bytes;
  /** In order, and covering all the bytes. */
  segments: Segment[];
  /** Each file that a segment names. */
  sources: SourceFile[];
  problems: AssemblyProblem[];
  /** The `@name` parameters of StackExchange.Redis, in the order of `ARGV`. The client also sends the keys among them as `KEYS`. */
  parameters?: string[];
  /** Includes that were found only in another letter case. */
  wrongCaseIncludes?: AssemblyProblem[];
  /** The files that began with a BOM, which the bytes leave out. */
  byteOrderMarks: string[];
  /** In a script that an application sent: the name of the source that holds the parts that no file has. */
  sentSource?: string;
}
