// Client libraries lose what we must show: they mix up `+7` with `:7` or `$7`, round integers, or decode bytes as UTF-8.
import { constants } from 'node:buffer';
import { errorReply, type Reply, statusReply, toInteger } from '../../core/reply';

/** A deeper reply would overflow the stack of the code that shows it. */
const MAX_DEPTH = 1000;

export const NOT_RESP = 'it does not answer as a Redis server does';

/** Cuts a server's bytes into RESP2 replies. It throws a `RangeError` at one that is too large or deep. */
export class ReplyReader {
  private chunks: Buffer[] = [];
  private size = 0;
  /** No value can be whole before this many bytes are there. */
  private needed = 0;
  /** The arrays that still lack items, outermost first. */
  private readonly open: { items: Reply[]; length: number }[] = [];

  constructor(private readonly onReply: (reply: Reply) => void) {}

  push(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size < this.needed) return;
    const buffer = Buffer.concat(this.chunks);
    let at = 0;
    this.needed = 0;
    while (at < buffer.length) {
      const mark = String.fromCharCode(buffer[at]);
      if (!'+-:$*'.includes(mark)) throw new Error(NOT_RESP);
      const lineEnd = buffer.indexOf('\r\n', at);
      if (lineEnd < 0) break;
      const line = buffer.toString('latin1', at + 1, lineEnd);
      if (':$*'.includes(mark) && !/^-?\d+$/.test(line)) throw new Error(NOT_RESP);
      let end = lineEnd + 2;
      if (mark === '+') this.add(statusReply(line));
      else if (mark === '-') this.add(errorReply(line));
      else if (mark === ':') this.add(toInteger(BigInt(line)));
      else if (line.startsWith('-')) this.add(null);
      else if (mark === '*') this.openArray(Number(line));
      else {
        if (Number(line) > constants.MAX_STRING_LENGTH) throw new RangeError('the reply is too large');
        end += Number(line) + 2;
        if (end > buffer.length) {
          this.needed = end - at;
          break;
        }
        this.add(buffer.toString('latin1', lineEnd + 2, end - 2));
      }
      at = end;
    }
    this.chunks = [buffer.subarray(at)];
    this.size = buffer.length - at;
  }

  private openArray(length: number): void {
    if (this.open.length === MAX_DEPTH) throw new RangeError('the reply is too deep');
    if (length === 0) this.add([]);
    else this.open.push({ items: [], length });
  }

  private add(value: Reply): void {
    const parent = this.open.at(-1);
    if (!parent) this.onReply(value);
    else if (parent.items.push(value) === parent.length) {
      this.open.pop();
      this.add(parent.items);
    }
  }
}
