import path from 'node:path';
import { addressOf } from '../../core/script/address';
import { isOnLine, locateLine, locateSpan, sourceOf } from '../../core/script/locations';
import type { Script, SourceFile } from '../../core/script/script';
import type { Location } from '../../core/user-error';
import type { Place } from '../messages';
import type { EditedFiles } from './edited-files';

/** An application may make up scripts without end. An older one is looked up again when it next runs. */
const MAX_KNOWN_SCRIPTS = 1000;

/** A source that the client gets from the adapter, as no file has its text. */
export interface SourceCopy extends SourceFile {
  /** DAP's source reference. */
  reference: number;
  origin: string;
}

/** The scripts that the runtime has met, and the files that they come from. */
export class Sources {
  /** A client may keep a source through a restart, so no number is used twice. */
  private static lastReference = 0;
  /** By SHA1. Several files can hold the same script, and the first is the one that is shown. */
  readonly bySha = new Map<string, Script[]>();
  private readonly copies = new Map<number, SourceCopy>();

  constructor(private readonly edits: EditedFiles) {}

  /** Gives the SHA1 of a script that was forgotten to make room. */
  add(sha: string, scripts: Script[]): string | undefined {
    this.bySha.set(sha, scripts);
    if (this.bySha.size <= MAX_KNOWN_SCRIPTS) return undefined;
    const [[oldest, [{ sentSource }]]] = this.bySha;
    this.bySha.delete(oldest);
    for (const copy of this.copies.values()) if (copy.path === sentSource) this.copies.delete(copy.reference);
    return oldest;
  }

  scripts(): Script[] {
    return [...this.bySha.values()].flat();
  }

  /** A script's address from a folder, or its SHA1 where no file holds it. */
  nameOf(sha: string, folder: string): string {
    const [script] = this.bySha.get(sha) ?? [];
    if (!script || script.file === script.sentSource) return `Script ${sha.slice(0, 8)} (matches no file)`;
    return addressOf(script, path.isAbsolute(script.file) ? path.relative(folder, script.file) : script.file);
  }

  /** Where to show a place: in its file as that is now, or in a copy where the line is not there any more. */
  locate({ sha, line, offset }: Place): (Location & { copy?: SourceCopy }) | undefined {
    const [script] = this.bySha.get(sha) ?? [];
    if (!script) return undefined;
    const isStatement = offset !== undefined && (line === undefined || isOnLine(script, offset, line));
    const location: Location = isStatement ? locateSpan(script, offset, offset) : locateLine(script, line ?? 1);
    const source = sourceOf(script, location.file);
    if (!source) return location;
    if (source.path === script.sentSource) return { ...location, copy: this.copyOf(source, 'sent by the application') };
    const text = this.edits.currentText(source.path);
    const moved = text === undefined ? undefined : this.edits.moveLine(location.line, source.text, text);
    if (moved?.isSame) return { ...location, line: moved.line };
    return { ...location, copy: this.copyOf(source, 'as it was before the edit') };
  }

  copy(reference: number): SourceCopy | undefined {
    return this.copies.get(reference);
  }

  private copyOf(source: SourceFile, origin: string): SourceCopy {
    for (const copy of this.copies.values()) if (copy.path === source.path && copy.text === source.text) return copy;
    const copy = { ...source, origin, reference: ++Sources.lastReference };
    this.copies.set(copy.reference, copy);
    return copy;
  }
}
