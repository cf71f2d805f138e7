// What cluster clients ask. To them, the engine is a cluster of one primary that has every slot.
import { type Bytes, sha1 } from '../../../core/bytes';
import { valkeyCommands } from '../../../core/catalog/availability';
import { allCommands } from '../../../core/catalog/catalog';
import { SLOT_COUNT, slotOf } from '../../../core/key-slot';
import { mapReply, OK, type Reply, verbatimReply } from '../../../core/reply';
import type { Connection } from '../../connection';
import { notImplemented, ReplyError } from '../../errors';
import type { Family, Handler } from '../handler';
import { integerArgument } from '../numbers';

const HOST = '127.0.0.1';
const NODE_ID = sha1('node');
const SHARD_ID = sha1('shard');
const LAST_SLOT = SLOT_COUNT - 1;

function keysInSlot(slot: number, problem: Bytes, { db }: Connection): Bytes[] {
  if (slot < 0 || slot > LAST_SLOT) throw new ReplyError(problem);
  return db.keys.filter((key) => slotOf(key) === slot);
}

function replicas([, , id]: Bytes[]): Reply {
  if (id !== NODE_ID) throw new ReplyError(`ERR Unknown node ${id}`);
  return [];
}

const INFO = {
  state: 'ok',
  slots_assigned: SLOT_COUNT,
  slots_ok: SLOT_COUNT,
  slots_pfail: 0,
  slots_fail: 0,
  known_nodes: 1,
  size: 1,
  current_epoch: 1,
  my_epoch: 1,
  stats_messages_sent: 0,
  stats_messages_received: 0,
};

const IN_CLUSTER: Family = {
  asking: () => OK,
  readonly: () => OK,
  readwrite: () => OK,
  'cluster|info': () =>
    verbatimReply(
      Object.entries(INFO)
        .map(([name, value]) => `cluster_${name}:${value}\r\n`)
        .join(''),
    ),
  'cluster|myid': () => NODE_ID,
  'cluster|myshardid': () => SHARD_ID,
  'cluster|slots'(_, { engine: { clients, dialect } }) {
    const metadata = dialect.nodeMetadata ? [mapReply([])] : [];
    return [[0, LAST_SLOT, [HOST, clients.port, NODE_ID, ...metadata]]];
  },
  'cluster|shards'(_, { engine: { clients } }) {
    const node = {
      id: NODE_ID,
      port: clients.port,
      ip: HOST,
      endpoint: HOST,
      role: 'master',
      'replication-offset': 0,
      health: 'online',
    };
    return [mapReply(['slots', [0, LAST_SLOT], 'nodes', [mapReply(Object.entries(node).flat())]])];
  },
  // There is no bus, so its port is the clients' own.
  'cluster|nodes': (
    _,
    {
      engine: {
        clients: { port },
      },
    },
  ) => verbatimReply(`${NODE_ID} ${HOST}:${port}@${port} myself,master - 0 0 1 connected 0-${LAST_SLOT}\n`),
  'cluster|replicas': replicas,
  'cluster|slaves': replicas,
  'cluster|links': () => [],
  'cluster|keyslot': (argv) => slotOf(argv[2]),
  'cluster|countkeysinslot': (argv, connection) =>
    keysInSlot(integerArgument(argv[2]), 'ERR Invalid slot', connection).length,
  'cluster|getkeysinslot'(argv, connection) {
    const [slot, count] = argv.slice(2).map((word) => integerArgument(word));
    return keysInSlot(count < 0 ? -1 : slot, 'ERR Invalid slot or number of keys', connection).slice(0, count);
  },
};

function inCluster(name: string): Handler {
  return (argv, connection) => {
    if (!connection.engine.cluster && !connection.dialect.clusterCommandsAnywhere.includes(name))
      throw new ReplyError('ERR This instance has cluster support disabled');
    if (!IN_CLUSTER[name]) throw notImplemented(`'${name}'`);
    return IN_CLUSTER[name](argv, connection);
  };
}

export const CLUSTER_COMMANDS: Family = Object.fromEntries(
  [...allCommands(), ...valkeyCommands()]
    .filter(({ group }) => group === 'cluster')
    .map(({ name }) => [name, inCluster(name)]),
);
