/** The configuration that changes replies or order, with Redis 8.8's defaults. */
export const DEFAULT_SETTINGS = {
  'hash-max-listpack-entries': 512,
  'hash-max-listpack-value': 64,
  'list-max-listpack-size': -2,
  'set-max-intset-entries': 512,
  'set-max-listpack-entries': 128,
  'set-max-listpack-value': 64,
  'zset-max-listpack-entries': 128,
  'zset-max-listpack-value': 64,
  'stream-node-max-bytes': 4096,
  'stream-node-max-entries': 100,
  'stream-idmp-duration': 100,
  'stream-idmp-maxsize': 100,
  'hll-sparse-max-bytes': 3000,
  'proto-max-bulk-len': 512 * 1024 * 1024,
  'busy-reply-threshold': 5000,
  maxmemory: 0,
  'min-replicas-to-write': 0,
  'min-replicas-max-lag': 10,
};

export type Settings = typeof DEFAULT_SETTINGS;
