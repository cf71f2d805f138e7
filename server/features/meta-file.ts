import { API, type ApiEntry, apiMembers } from '../../core/lua/api';
import type { MetaFile } from '../protocol';

/** What Redis adds to Lua. lua-language-server knows the rest. */
const ADDED_GLOBALS = ['KEYS', 'ARGV', 'redis', 'server', 'cjson', 'cmsgpack', 'struct', 'bit', 'unpack'];

function annotate({ name, kind, parameters, type, summary }: ApiEntry): string[] {
  if (kind === 'library') return [`---${summary}`, `${name} = {}`, '', ...apiMembers(name).flatMap(annotate)];
  if (kind === 'value') return [`---${summary}`, `---@type ${type}`, `${name} = nil`, ''];
  const pairs = parameters.map((parameter) => parameter.split(': '));
  const results = type === '' ? [] : name.endsWith('unpack') ? ['any ...'] : type.split(', ');
  return [
    `---${summary}`,
    ...pairs.map(([parameter, accepted]) => `---@param ${parameter} ${accepted}`),
    ...results.map((result) => `---@return ${result}`),
    `function ${name}(${pairs.map(([parameter]) => parameter.replace('?', '')).join(', ')}) end`,
    '',
  ];
}

export function metaFile(): MetaFile {
  const entries = ADDED_GLOBALS.flatMap((name) => API.get(name) ?? []);
  const lines = [
    '---@meta',
    '-- The globals of a Redis script. Redis Lua writes this file.',
    '',
    ...entries.flatMap(annotate),
  ];
  return { name: 'redis.lua', text: lines.join('\n') };
}
