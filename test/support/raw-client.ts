import { once } from 'node:events';
import { createConnection } from 'node:net';
import { encodeReply } from '../../core/resp';

export interface RawClient {
  /** Sends a command, and resolves to its reply as raw RESP, one character a byte. */
  send(...argv: string[]): Promise<string>;
  write(bytes: string): void;
  /** The next reply or pushed message. */
  read(): Promise<string>;
  closed: Promise<unknown>;
  close(): void;
}

/** The length of the first whole RESP2 or RESP3 value in `data`, or -1. */
function replyLength(data: string): number {
  let at = 0;
  for (let missing = 1; missing > 0; missing--) {
    const end = data.indexOf('\r\n', at);
    if (end < 0) return -1;
    const type = data[at];
    const count = Number(data.slice(at + 1, end));
    at = end + 2;
    if ('$=!'.includes(type) && count >= 0) at += count + 2;
    else if ('*~>'.includes(type) && count > 0) missing += count;
    else if (type === '%') missing += 2 * count;
  }
  return at <= data.length ? at : -1;
}

/** A client that decodes nothing, to compare replies byte for byte. */
export async function connectRaw(port: number): Promise<RawClient> {
  const socket = createConnection({ host: '127.0.0.1', port, noDelay: true }).setEncoding('latin1');
  await once(socket, 'connect');
  const replies: string[] = [];
  const waiting: { resolve(reply: string): void; reject(error: Error): void }[] = [];
  let received = '';
  const deliver = () => {
    while (replies.length > 0 && waiting.length > 0) waiting.shift()?.resolve(replies.shift() as string);
    if (socket.destroyed) for (const reader of waiting.splice(0)) reader.reject(new Error('connection closed'));
  };
  socket.on('data', (chunk) => {
    received += chunk;
    for (let length = replyLength(received); length >= 0; length = replyLength(received)) {
      replies.push(received.slice(0, length));
      received = received.slice(length);
    }
    deliver();
  });
  socket.on('error', deliver).on('close', deliver);
  const write = (bytes: string) => void socket.write(bytes, 'latin1');
  const read = () =>
    new Promise<string>((resolve, reject) => {
      waiting.push({ resolve, reject });
      deliver();
    });
  return {
    send(...argv) {
      write(encodeReply(argv, 2));
      return read();
    },
    write,
    read,
    closed: new Promise((resolve) => socket.once('close', resolve)),
    close: () => void socket.destroy(),
  };
}
