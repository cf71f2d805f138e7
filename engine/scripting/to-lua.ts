import type { Bytes } from '../../core/bytes';
import { parseUnboundedDouble } from '../../core/double';
import type { Protocol, Reply, TaggedReply } from '../../core/reply';
import { tableOf } from '../lua/modules/c-api';
import { cString, LuaTable, type LuaValue, nils, spend } from '../lua/runtime';

/** A command's reply as a script gets it, under the protocol that the script chose. */
export function replyToLua(reply: Reply, protocol: Protocol, presized = false): LuaValue {
  if (typeof reply === 'string' || typeof reply === 'number') return reply;
  if (reply === null) return protocol === 2 ? false : undefined;
  if (typeof reply === 'bigint') return Number(reply);
  if (Array.isArray(reply)) return listOf(reply, protocol, presized);
  if (reply.kind === 'status') return singleField('ok', reply.text);
  if (reply.kind === 'error') return commandError(reply.text);
  if (reply.kind === 'nil-array') return replyToLua(null, protocol);
  if (reply.kind === 'boolean') return protocol === 2 ? Number(reply.value) : reply.value;
  if (protocol === 3) return resp3Table(reply);
  return 'items' in reply ? listOf(reply.items, protocol) : reply.text;
}

/** The table that stands for an error. A text of one word gets the code `ERR`. */
export function errorTable(text: Bytes): LuaTable {
  const whole = cString(text);
  const codeEnd = whole.indexOf(' ') + 1;
  return singleField('err', (whole.slice(0, codeEnd) || 'ERR ') + trimLineEnds(whole.slice(codeEnd)));
}

export function trimLineEnds(text: Bytes): Bytes {
  let start = 0;
  let end = text.length;
  while (text[start] === '\r' || text[start] === '\n') start++;
  while (end > start && (text[end - 1] === '\r' || text[end - 1] === '\n')) end--;
  return text.slice(start, end);
}

export function singleField(name: Bytes, value: LuaValue): LuaTable {
  const table = new LuaTable(0, 1);
  table.set(name, value);
  return table;
}

function commandError(text: Bytes): LuaTable {
  const table = errorTable(text.replace(/[\r\n]/g, ' '));
  table.set('ignore_error_stats_update', true);
  return table;
}

function listOf(items: Reply[], protocol: Protocol, presized = false): LuaTable {
  spend(items.length >> 2);
  const values = nils(0);
  for (const item of items) values.push(typeof item === 'string' ? item : replyToLua(item, protocol, presized));
  if (presized) return LuaTable.of(values);
  if (protocol === 2 || !values.includes(undefined)) return LuaTable.appended(values);
  // Nils leave holes, and where the other items end up decides the list's length.
  const table = new LuaTable();
  for (const [at, value] of values.entries()) table.set(at + 1, value);
  return table;
}

function resp3Table(reply: Exclude<TaggedReply, { kind: 'status' | 'error' | 'nil-array' | 'boolean' }>): LuaTable {
  switch (reply.kind) {
    case 'double':
      return singleField('double', parseUnboundedDouble(reply.text) ?? Number.NaN);
    case 'big-number':
      return singleField('big_number', reply.text);
    case 'verbatim':
      return singleField('verbatim_string', tableOf({ string: reply.text, format: reply.format }));
    case 'push':
      return listOf(reply.items, 3);
    default: {
      const { kind, items } = reply;
      const table = new LuaTable();
      for (let at = 0; at < items.length; ) {
        table.set(replyToLua(items[at++], 3), kind === 'set' || replyToLua(items[at++], 3));
      }
      return singleField(kind, table);
    }
  }
}
