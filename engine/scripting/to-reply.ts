import type { Bytes } from '../../core/bytes';
import type { Dialect } from '../../core/dialect/dialect';
import { errorReply, type Protocol, type Reply, statusReply } from '../../core/reply';
import { oneLine } from '../../core/resp';
import { scoreReply } from '../commands/sorted-set/scores';
import { fitsStack } from '../lua/modules/c-api';
import { castToLong, cString, LuaTable, type LuaValue } from '../lua/runtime';
import type { Watchdog } from '../watchdog';
import { trimLineEnds } from './to-lua';

const ITEMS_PER_POLL = 4096;

/** A table whose items are yet to be converted. `slots` is how many values Redis would have on Lua's stack. */
interface Unfilled {
  kind: 'array' | 'map' | 'set';
  table: LuaTable;
  items: Reply[];
  slots: number;
}

/** A script's result as a reply. `protocol` is the one that the script chose, which matters only for booleans. */
export function luaToReply(value: LuaValue, protocol: Protocol, watchdog: Watchdog, dialect: Dialect): Reply {
  return value instanceof LuaTable
    ? new Conversion(protocol, watchdog, dialect).run(value)
    : scalarReply(value, protocol);
}

function scalarReply(value: LuaValue, protocol: Protocol): Reply {
  if (typeof value === 'string') return value;
  if (typeof value === 'number') {
    const whole = castToLong(value);
    return Number.isSafeInteger(whole) ? whole : BigInt(whole);
  }
  if (typeof value !== 'boolean') return null;
  if (protocol === 3) return { kind: 'boolean', value };
  return value ? 1 : null;
}

/** The reply that a table stands for by one of its fields, other than a map or set. */
function taggedReply(table: LuaTable, dialect: Dialect): Reply | undefined {
  const error = table.get('err');
  if (typeof error === 'string') return errorReply(oneLine(trimLineEnds(`-${cString(error)}`).slice(1)));
  const status = table.get('ok');
  if (typeof status === 'string') return statusReply(oneLine(cString(status)));
  const double = table.get('double');
  if (typeof double === 'number') return scoreReply(double, dialect);
  if (!dialect.allResp3Replies) return undefined;
  const digits = table.get('big_number');
  if (typeof digits === 'string') return { kind: 'big-number', text: oneLine(digits) };
  const verbatim = table.get('verbatim_string');
  if (!(verbatim instanceof LuaTable)) return undefined;
  const format = verbatim.get('format');
  const text = verbatim.get('string');
  if (typeof format !== 'string' || typeof text !== 'string') return undefined;
  return { kind: 'verbatim', format: cString(format).slice(0, 3).padEnd(3), text };
}

/** It keeps a list of work in place of recursion, as a table that holds itself nests about 8,000 deep. */
class Conversion {
  private readonly unfilled: Unfilled[] = [];
  private count = 0;
  /** A string that is shared here is copied for each use once the reply is sent. */
  private textSize = 0;

  constructor(
    private readonly protocol: Protocol,
    private readonly watchdog: Watchdog,
    private readonly dialect: Dialect,
  ) {}

  run(root: LuaTable): Reply {
    const reply = this.convert(root, 2);
    for (let next = this.unfilled.pop(); next; next = this.unfilled.pop()) this.fill(next);
    this.watchdog.reserve(this.textSize);
    return reply;
  }

  private convert(value: LuaValue, slots: number): Reply {
    if (++this.count % ITEMS_PER_POLL === 0) this.watchdog.poll();
    if (!fitsStack(slots + 4)) return errorReply('ERR reached lua stack limit');
    if (typeof value === 'string') this.textSize += value.length;
    if (!(value instanceof LuaTable)) return scalarReply(value, this.protocol);
    const items: Reply[] = [];
    if (value.nodes.length > 0) {
      const tagged = taggedReply(value, this.dialect) as (Reply & { text: Bytes }) | undefined;
      this.textSize += tagged?.text.length ?? 0;
      if (tagged) return tagged;
      for (const kind of ['map', 'set'] as const) {
        const table = value.get(kind);
        if (!(table instanceof LuaTable)) continue;
        this.unfilled.push({ kind, table, items, slots });
        return { kind, items };
      }
    }
    this.unfilled.push({ kind: 'array', table: value, items, slots });
    return items;
  }

  private fill({ kind, table, items, slots }: Unfilled): void {
    if (kind === 'array') {
      for (let item = table.get(1); item !== undefined; item = table.get(items.length + 1)) {
        items.push(this.convert(item, slots + 1));
      }
      return;
    }
    for (const [key, value] of table.entries()) {
      items.push(this.convert(key, slots + (kind === 'map' ? 4 : 3)));
      if (kind === 'map') items.push(this.convert(value, slots + 3));
    }
  }
}
