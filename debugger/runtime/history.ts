/** Something that the user changed while the script was paused. */
interface Edit {
  tick: number;
  apply(): unknown;
}

/**
 * What a replay needs to know of a run. Time is counted in ticks: one for each line, command, log line and error.
 * A replay makes the same ticks again, so a tick's number names a moment.
 */
export class History {
  tick = 0;
  /** The tick of the next edit to make again. */
  nextEditAt = Infinity;
  /** The last tick that the user has seen the output of. */
  private furthest = 0;
  private readonly edits: Edit[] = [];
  private editsMade = 0;
  private readonly recordings: unknown[] = [];
  private recordingsRead = 0;
  /** For each depth of calls, the tick of its latest line. */
  private lineTicks: number[] = [];
  /** What the latest line replaced there. */
  private replaced = 0;

  /** False while replaying. */
  get isFirstPass(): boolean {
    return this.tick > this.furthest;
  }

  line(depth: number): void {
    const { lineTicks } = this;
    while (lineTicks.length <= depth) lineTicks.push(0);
    this.replaced = lineTicks[depth];
    lineTicks[depth] = ++this.tick;
  }

  /** When the last line began that is no deeper than `depth`. At the start of a line, that is the one before. */
  previousLine(depth: number, atLineStart: boolean): number {
    const ticks = this.lineTicks.slice(0, depth + 1);
    if (atLineStart) ticks[depth] = this.replaced;
    return ticks.reduce((latest, tick) => Math.max(latest, tick), 1);
  }

  /** Reads a value the first time, and gives the same one in each replay. */
  recorded<T>(read: () => T): T {
    if (this.recordingsRead === this.recordings.length) this.recordings.push(read());
    return this.recordings[this.recordingsRead++] as T;
  }

  /** Makes an edit now. What came after this moment may no longer happen, so it is forgotten. */
  edit<T>(apply: () => T): T {
    this.edits.length = this.editsMade++;
    this.edits.push({ tick: this.tick, apply });
    this.nextEditAt = Infinity;
    this.recordings.length = this.recordingsRead;
    this.furthest = this.tick;
    return apply();
  }

  /** Makes again the edits that were made at this moment. */
  repeatEdits(): void {
    while (this.edits[this.editsMade]?.tick === this.tick) this.edits[this.editsMade++].apply();
    this.nextEditAt = this.edits[this.editsMade]?.tick ?? Infinity;
  }

  rewind(): void {
    this.furthest = Math.max(this.furthest, this.tick);
    this.tick = 0;
    this.editsMade = 0;
    this.recordingsRead = 0;
    this.lineTicks = [];
    this.nextEditAt = this.edits[0]?.tick ?? Infinity;
  }
}
