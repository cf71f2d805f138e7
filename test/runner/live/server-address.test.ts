import fc from 'fast-check';
import { expect, test } from 'vitest';
import { describeServer, parseServerUrl } from '../../../runner/live/server-address';
import { runs } from '../../support/runs';

const at = (host: string, port: number) => [{ host, port }];

test.each([
  ['redis://cache', { endpoints: at('cache', 6379), db: 0 }],
  [' REDIS://Cache:7000/3/ ', { endpoints: at('cache', 7000), db: 3 }],
  ['valkeys://[::1]:7000?db=2', { endpoints: at('::1', 7000), db: 2, tls: {} }],
  ['redis://ann:p%40ss@cache', { endpoints: at('cache', 6379), db: 0, username: 'ann', password: 'p@ss' }],
  ['redis://:a/b@c#?:d@cache', { endpoints: at('cache', 6379), db: 0, password: 'a/b@c#?:d' }],
  ['redis://secret@cache', { endpoints: at('cache', 6379), db: 0, password: 'secret' }],
  ['redis://ann:@cache', { endpoints: at('cache', 6379), db: 0, username: 'ann' }],
  ['unix:///run/a%20b@/r.sock?db=1', { endpoints: [{ path: '/run/a b@/r.sock' }], db: 1 }],
  ['unix://ann:pw@/r.sock', { endpoints: [{ path: '/r.sock' }], db: 0, username: 'ann', password: 'pw' }],
  ['redis+sentinel://a,b:1/main/2', { endpoints: [...at('a', 26379), ...at('b', 1)], sentinelMaster: 'main', db: 2 }],
])('reads %s', (url, expected) => {
  const server = parseServerUrl(url);
  expect(server).toEqual(expected);
  expect(parseServerUrl(describeServer(server))).toEqual({ ...server, username: undefined, password: undefined });
});

test.each([
  ['cache:6379', /must start with/],
  ['redis://', /host name/],
  ['redis://cache:70000', /port/],
  ['redis://cache/one', /database/],
  ['redis://cache?ssl=true', /only option/],
  ['redis://a,b', /one host/],
  ['redis://:50%@cache', /%25/],
  ['unix://r.sock', /unix:\/\/\/path/],
  ['redis+sentinel://a:1', /primary's name/],
])('names what is wrong with %s', (url, message) => {
  expect(() => parseServerUrl(url)).toThrow(message);
});

test('shows a password in no label or message, however the URL around it is mistyped', () => {
  const noise = fc.string({ unit: fc.constantFrom(...':/@?#%,[] a1'), maxLength: 4 });
  const scheme = fc.constantFrom('redis://', 'rediss://', 'redis+sentinel://', 'redis:/', 'http://', '');
  const property = fc.property(scheme, noise, noise, noise, (start, a, b, c) => {
    let shown: string;
    try {
      shown = describeServer(parseServerUrl(`${start}ann:${a}hunter2${b}@cache${c}/1`));
    } catch (error) {
      expect(error).toHaveProperty('name', 'UserError');
      shown = `${error}`;
    }
    expect(shown).not.toContain('hunter2');
  });
  fc.assert(property, runs(1000));
});
