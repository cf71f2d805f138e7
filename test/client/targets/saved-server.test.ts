import path from 'node:path';
import { expect, test } from 'vitest';
import { destinationId } from '../../../client/targets/destination';
import { readSavedServer, readSavedServers, secretKey } from '../../../client/targets/saved-server';
import { moveCredentials, readServerForm } from '../../../client/targets/server-form';

const FOLDER = path.resolve('project');
const read = (user: unknown, workspace?: unknown) => readSavedServers({ user, workspace }, FOLDER);
const server = (url: string, more = {}) => readSavedServer({ name: 'a', url, ...more }, 'user', FOLDER);

test("a workspace cannot switch the write question off, nor take over a user's server", () => {
  const { servers, invalid } = read(
    [{ name: 'prod', url: 'redis://db.test' }],
    [
      { name: 'prod', url: 'redis://other.test', writes: 'allow' },
      { name: 'copy', url: 'redis://db.test', writes: 'allow' },
    ],
  );
  expect(servers.map(({ name, scope, writes }) => [name, scope, writes])).toEqual([
    ['prod', 'user', 'ask'],
    ['copy', 'workspace', 'ask'],
  ]);
  expect(invalid).toEqual([{ name: 'prod', scope: 'workspace', problem: 'Another server has this name.' }]);
});

test('a server that the user marked read-only stays so under a name from the workspace', () => {
  const { servers } = read(
    [{ name: 'a', url: 'redis://db.test', writes: 'never' }],
    [{ name: 'b', url: 'redis://DB.test:6379/2' }],
  );
  expect(servers[1]).toMatchObject({ writes: 'never', address: { readOnly: true } });
});

test.each([
  [null, 'needs a name'],
  [{ name: 'a', url: 5 }, '"url" must be a string'],
  [{ name: 'a', url: 'db.test' }, 'must start with redis://'],
  [{ name: 'a', url: 'redis://db.test', writes: 'Never' }, '"writes" must be'],
  [{ name: 'a', url: 'redis://:hunter2@db.test' }, 'must not stand in settings'],
  [{ name: 'a', url: 'redis://db.test', password: 'hunter2' }, 'must not stand in settings'],
  [{ name: 'a', url: 'redis://db.test', caFile: 'ca.pem' }, 'need TLS'],
  [{ name: 'a', url: 'redis://db.test', insecure: true }, 'need TLS'],
  [{ name: 'a', url: 'rediss://db.test', insecure: 'false' }, 'true or false'],
])('the entry %j is reported, and spoils no other', (entry, problem) => {
  const { servers, invalid } = read([entry, { name: 'good', url: 'redis://db.test' }]);
  expect(servers.map(({ name }) => name)).toEqual(['good']);
  expect(invalid[0].problem).toContain(problem);
  expect(JSON.stringify(invalid)).not.toContain('hunter2');
});

test('a password is bound to the host, port, transport, authority and user, but not to the database', () => {
  const key = (url: string, more = {}) => secretKey(server(url, more).address);
  const others = [
    key('rediss://other.test'),
    key('rediss://db.test:6380'),
    key('redis://db.test'),
    key('rediss://db.test', { caFile: 'ca.pem' }),
    key('rediss://db.test', { insecure: true }),
    key('rediss://db.test', { sni: 'other.test' }),
    key('rediss://db.test', { username: 'app' }),
  ];
  expect(others).not.toContain(key('rediss://db.test'));
  expect(key('rediss://db.test', { insecure: false })).toBe('["server","rediss://db.test:6379","default",""]');
  expect(key('rediss://db.test:6379/3')).toBe(key('rediss://db.test'));
});

test('a selection does not follow its name to another address', () => {
  const id = (url: string) => destinationId({ kind: 'live', server: server(url) });
  expect(id('redis://db.test')).not.toBe(id('redis://other.test'));
});

test('the form takes credentials out of a pasted URL', () => {
  const { stored, passwords } = readServerForm({ url: [' rediss://app:p%40ss@db.test:6380/2 '], writes: ['ask'] });
  expect(stored).toEqual({ name: 'db.test:6380/2', url: 'rediss://db.test:6380/2', username: 'app', writes: 'ask' });
  expect(passwords).toEqual({ password: 'p@ss' });
});

test.each(['unix:///run/a%3Fb%25.sock?db=2', 'redis+sentinel://a.test,b.test:7/my%2Fmaster/1', 'redis://[::1]:7000'])(
  'the form stores %s as the same server',
  (url) => expect(server(readServerForm({ url: [url] }).stored.url).address).toEqual(server(url).address),
);

test('a password in the URL moves to its own field, and a half-typed URL is left alone', () => {
  expect(moveCredentials({ url: ['redis://app:hunter2@db.test'], password: ['old'] })).toEqual({
    url: ['redis://db.test:6379'],
    username: ['app'],
    password: ['hunter2'],
  });
  expect(moveCredentials({ url: ['redis://'] })).toEqual({ url: ['redis://'] });
});
