import { expect } from 'vitest';
import { sha1 } from '../../../core/bytes';
import { scriptFromBytes } from '../../../core/script/load';
import { parseServerUrl, type ServerAddress } from '../../../runner/live/server-address';
import type { RunRequest } from '../../../runner/target';

export const script = (source: string) => scriptFromBytes(source, 'script.lua');

export const address = (url: string, more: Partial<ServerAddress> = {}) => ({ ...parseServerUrl(url), ...more });

export function evaluate(source: string, keys: string[] = [], more: Partial<RunRequest> = {}): RunRequest {
  return { callee: { kind: 'script', script: script(source) }, keys, args: [], ...more };
}

export function bySha(source: string, keys: string[] = [], known = true): RunRequest {
  return { callee: { kind: 'sha', sha: sha1(source), script: known ? script(source) : undefined }, keys, args: [] };
}

export function fcall(body: string, keys: string[] = [], flags = ''): RunRequest {
  const registration = `{function_name='f', callback=function(keys) ${body} end, flags={${flags}}}`;
  const library = script(`#!lua name=lib\nredis.register_function${registration}`);
  return { callee: { kind: 'function', name: 'f', script: library }, keys, args: [] };
}

export const INCR = "return redis.call('INCR', KEYS[1])";

export const error = (pattern: RegExp) => ({ kind: 'error', text: expect.stringMatching(pattern) });
