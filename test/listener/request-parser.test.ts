import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toBuffer } from '../../core/bytes';
import { formatCommand } from '../../core/quoting';
import { encodeReply } from '../../core/resp';
import { MAX_REQUEST_BYTES, ProtocolError, RequestParser } from '../../listener/request-parser';
import { anyBytes } from '../support/bytes';
import { runs } from '../support/runs';

function parse(bytes: string, chunkSize: number) {
  const parser = new RequestParser();
  const seen: unknown[] = [];
  try {
    for (let at = 0; at < bytes.length; at += chunkSize) {
      parser.push(toBuffer(bytes.slice(at, at + chunkSize)));
      for (let argv = parser.next(1000); argv; argv = parser.next(1000)) seen.push(argv);
    }
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    seen.push(error.text);
  }
  return seen;
}

test('commands come out whole, however the bytes are cut', () => {
  const command = fc.tuple(fc.array(anyBytes), fc.boolean());
  fc.assert(
    fc.property(fc.array(command), fc.integer({ min: 1, max: 40 }), (commands, chunkSize) => {
      const sent = commands.map(([args]) => ['CMD', ...args]);
      const bytes = sent.map((argv, at) => (commands[at][1] ? `${formatCommand(argv)}\r\n` : encodeReply(argv, 2)));
      expect(parse(bytes.join(''), chunkSize)).toEqual(sent);
    }),
    runs(300),
  );
});

test('any bytes give commands or a protocol error, the same however they are cut', () => {
  const piece = fc.oneof(
    fc.constantFrom('*', '$', '\r\n', '\r\n', '\n', '-', '0', '1', '2', '"', "'", ' ', '\\'),
    anyBytes,
  );
  fc.assert(
    fc.property(fc.array(piece, { size: 'medium' }), (pieces) => {
      const bytes = `${pieces.join('')}\r\n`;
      expect(parse(bytes, 1)).toEqual(parse(bytes, bytes.length));
    }),
    runs(1000),
  );
});

test('a client may not pile up more than the limit', () => {
  const parser = new RequestParser();
  const chunk = Buffer.alloc(2 ** 20);
  const accepted = Array.from({ length: MAX_REQUEST_BYTES / chunk.length + 1 }, () => parser.push(chunk));
  expect(accepted.indexOf(false)).toBe(accepted.length - 1);
});
