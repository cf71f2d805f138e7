import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toBuffer } from '../../../core/bytes';
import { errorReply, type Reply, statusReply, toInteger } from '../../../core/reply';
import { encodeReply } from '../../../core/resp';
import { ReplyReader } from '../../../runner/live/reply-reader';
import { runs } from '../../support/runs';

const text = (units: string) => fc.string({ unit: fc.constantFrom(...units) });
const { reply } = fc.letrec<{ reply: Reply }>((tie) => ({
  reply: fc.oneof(
    text('7\r\n$\xff'),
    text('7-\xff').map(statusReply),
    text('E \xff').map(errorReply),
    fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n).map(toInteger),
    fc.constant(null),
    fc.array(tie('reply'), { maxLength: 3 }),
  ),
}));

test('reads replies exactly, however their bytes are cut', () => {
  const property = fc.property(fc.array(reply), fc.integer({ min: 1, max: 20 }), (replies, step) => {
    const read: Reply[] = [];
    const reader = new ReplyReader((whole) => read.push(whole));
    const bytes = toBuffer(replies.map((sent) => encodeReply(sent, 2)).join(''));
    for (let at = 0; at < bytes.length; at += step) reader.push(bytes.subarray(at, at + step));
    expect(read).toEqual(replies);
  });
  fc.assert(property, runs(200));
});

test.each(['HTTP', '$x\r\n', '* OK IMAP\r\n', ':\r\n'])('refuses %j', (bytes) => {
  expect(() => new ReplyReader(() => {}).push(toBuffer(bytes))).toThrow(/does not answer as a Redis server/);
});
