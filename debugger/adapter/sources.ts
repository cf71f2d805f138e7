import { type Bytes, toText } from '../../core/bytes';
import { plainScript } from '../../core/script/assemble';
import { locateLine } from '../../core/script/locations';
import type { Script } from '../../core/script/script';
import { isLibrary, parseShebang } from '../../core/script/shebang';
import type { Location } from '../../core/user-error';
import type { Place } from '../messages';
import type { Match } from './script-matcher';

/** An application may make up scripts without end. An older one is looked up again when it next runs. */
export const MAX_KNOWN_SCRIPTS = 1000;

/** The scripts that the runtime has met, and the files that they come from. */
export class Sources {
  /** A client may keep a source through a restart, so no number is used twice. */
  private static lastReference = 0;
  /** By SHA1. Several files can hold the same script, and the first is the one that is shown. */
  readonly matches = new Map<string, Match[]>();
  /** The scripts that match no file, by DAP's source reference. */
  private readonly virtual = new Map<number, Script>();
  private readonly references = new Map<string, number>();

  /** Gives the SHA1 of a script that was forgotten to make room. */
  add(sha: string, source: Bytes, matches: Match[]): string | undefined {
    this.matches.set(sha, matches.length > 0 ? matches : [{ script: this.addVirtual(sha, source), shift: 0 }]);
    if (this.matches.size <= MAX_KNOWN_SCRIPTS) return undefined;
    const [[oldest, [{ script }]]] = this.matches;
    this.matches.delete(oldest);
    this.virtual.delete(this.references.get(script.file) ?? 0);
    this.references.delete(script.file);
    return oldest;
  }

  locate({ sha, line }: Place): Location | undefined {
    const [match] = this.matches.get(sha) ?? [];
    return match && locateLine(match.script, line - match.shift);
  }

  /** Only a script that matches no file has one. */
  referenceOf(file: string): number | undefined {
    return this.references.get(file);
  }

  virtualScript(reference: number): Script | undefined {
    return this.virtual.get(reference);
  }

  private addVirtual(sha: string, bytes: Bytes): Script {
    const library = isLibrary(bytes) ? `${parseShebang(bytes)?.name}-` : '';
    const name = `${library}${sha}.lua`;
    const script = plainScript({ path: name, bytes, text: toText(bytes), hasByteOrderMark: false });
    const reference = ++Sources.lastReference;
    this.virtual.set(reference, script);
    this.references.set(name, reference);
    return script;
  }
}
