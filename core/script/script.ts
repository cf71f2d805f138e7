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
}

/** Something wrong with how a script is put together, such as a missing include. */
export interface AssemblyProblem {
  range: FileRange;
  message: string;
}

/** The bytes that Redis would get, and the way back from each to a file. Plain data, so it can cross threads. */
export interface Script {
  /** The file that the user would call the script: a `.lua` file, or the host file of a string. */
  file: string;
  bytes: Bytes;
  /** In order, and covering all the bytes. */
  segments: Segment[];
  /** Each file that a segment names. */
  sources: SourceFile[];
  problems: AssemblyProblem[];
  /** The files that began with a BOM, which the bytes leave out. */
  byteOrderMarks: string[];
}
