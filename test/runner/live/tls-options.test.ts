import type { PeerCertificate } from 'node:tls';
import { expect, test } from 'vitest';
import { tlsOptions } from '../../../runner/live/tls-options';
import { address } from './requests';

const optionsFor = (host: string) => tlsOptions(address('rediss://cache.test'), { host, port: 1 });

test.each([
  ['127.0.0.1', 'IP Address:127.0.0.1', true],
  ['127.0.0.1', 'DNS:cache.test', true],
  ['127.0.0.1', 'DNS:other.test', false],
  ['node.test', 'DNS:node.test', true],
  ['node.test', 'DNS:cache.test', false],
])('checks a node announced as %s, with a certificate for %s', (host, subjectaltname, accepted) => {
  const certificate = { subject: {}, subjectaltname } as PeerCertificate;
  expect(optionsFor(host)?.checkServerIdentity?.(host, certificate) === undefined).toBe(accepted);
});

test('sends a host name for SNI, and never an address', () => {
  expect(['node.test', '127.0.0.1'].map((host) => optionsFor(host)?.servername)).toEqual(['node.test', 'cache.test']);
});
