import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { ProtocolClient } from '@vscode/debugadapter-testsupport/lib/protocolClient';
import { expect, onTestFinished, test } from 'vitest';
import { createSession } from '../../debugger/main';
import { folderWith } from '../support/cli';

class Client extends ProtocolClient {
  constructor(from: PassThrough, to: PassThrough) {
    super();
    this.connect(from, to);
  }
}

test('the paused call is finished on the side, from the keys that it began with', async () => {
  const source = "redis.call('DEL', KEYS[1])\nredis.breakpoint()\nreturn redis.call('INCR', KEYS[2])";
  const { folder } = folderWith({ 'a.lua': source });
  const [requests, responses] = [new PassThrough(), new PassThrough()];
  const session = createSession({});
  session.start(requests, responses);
  onTestFinished(() => session.dispose());
  const client = new Client(responses, requests);
  await client.send('launch', { cwd: folder, program: 'a.lua', keys: ['a', 'b'], setup: ['MSET a 1 b 2 c 3'] });
  await expect(session.finishCall()).rejects.toThrow('No script is paused');
  await Promise.all([once(client, 'stopped'), client.send('configurationDone')]);
  await client.send('evaluate', { expression: 'SET b 100' });

  const { result } = await session.finishCall();
  expect([result.reply, result.start?.setup?.map((argv) => argv.join(' '))]).toEqual([3, ['SET a 1', 'SET b 2']]);
  expect((await client.send('evaluate', { expression: 'GET b' })).body.result).toBe('"100"');
  const printed = [];
  client.on('output', ({ body }) => printed.push(body.output));
  await Promise.all([once(client, 'terminated'), client.send('continue')]);
  expect(printed.at(-1)).toBe('(integer) 101\n');
});
