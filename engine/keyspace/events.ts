/** The names of keyspace notifications, by the letter that turns them on in `notify-keyspace-events`. */
// biome-ignore format: one name a line would be harder to read.
export const EVENTS = {
  g: ['del', 'expire', 'persist', 'rename_from', 'rename_to', 'move_from', 'move_to', 'copy_to', 'restore'],
  $: ['set', 'setrange', 'append', 'incrby', 'incrbyfloat', 'setbit', 'pfadd'],
  l: ['lpush', 'rpush', 'lpop', 'rpop', 'linsert', 'lset', 'lrem', 'ltrim', 'sortstore'],
  s: ['sadd', 'srem', 'spop', 'sinterstore', 'sunionstore', 'sdiffstore'],
  h: ['hset', 'hdel', 'hincrby', 'hincrbyfloat', 'hexpire', 'hpersist', 'hexpired'],
  z: [
    'zadd', 'zincr', 'zrem', 'zpopmin', 'zpopmax', 'zremrangebyrank', 'zremrangebyscore', 'zremrangebylex',
    'zrangestore', 'zinterstore', 'zunionstore', 'zdiffstore', 'georadiusstore', 'geosearchstore',
  ],
  t: [
    'xadd', 'xtrim', 'xdel', 'xsetid', 'xgroup-create', 'xgroup-setid', 'xgroup-destroy', 'xgroup-createconsumer',
    'xgroup-delconsumer',
  ],
  a: ['arset', 'armset', 'ardel', 'ardelrange', 'arinsert', 'arring', 'arseek'],
  d: [
    'json.set', 'json.mset', 'json.merge', 'json.del', 'json.clear', 'json.toggle', 'json.strappend', 'json.numincrby',
    'json.nummultby', 'json.numpowby', 'json.arrappend', 'json.arrinsert', 'json.arrpop', 'json.arrtrim',
  ],
  x: ['expired'],
  e: ['evicted'],
  n: ['new'],
  o: ['overwritten'],
  c: ['type_changed'],
} as const;

export type KeyEvent = (typeof EVENTS)[keyof typeof EVENTS][number];
