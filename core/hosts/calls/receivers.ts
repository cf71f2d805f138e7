// Tells which client library a call is made on, and whether it is a project's own wrapper.
import path from 'node:path';
import { ancestors } from '../../project/project';
import { isFile } from '../../script/source';
import { type Call, callOf, referenceOf } from '../syntax/expressions';
import { importsOf } from '../syntax/imports';
import { type HostFile, oncePerFile, type SyntaxNode } from '../syntax/tree';
import { SELF, writesOf } from '../syntax/variables';
import type { CallIndex } from './call-index';
import { type Client, clientsFor } from './clients';
import { bare, type Values } from './values';

/** The classes of the clients' connections, and of their pipelines. */
const CLIENT_TYPE =
  /^(?:(?:Strict|IO|Async|Fake)?(?:Redis|Valkey)(?:Cluster|Client|ClientType|ClusterType|Mock)?|Cluster|(?:Cluster|Universal)?Client(?:Interface)?|Ring|Cmdable|Scripter|Conn(?:ection)?|(?:Cluster)?Pipeliner?|ChainableCommander|Transaction|Tx|\w*Jedis(?:Pooled|Cluster|Sentineled|Commands)?|Redis\w*(?:Commands|Connection)|\w*Redis(?:Template|Operations)|RScript\w*|I(?:Database(?:Async)?|Batch|Transaction)|ReturnType|Any|Optional|Object)$/;
const CLIENT_NAME =
  /redis|valkey|jedis|client|conn|cluster|pipe|multi|template|commands|database|^(?:r|c|rc|rdb|rds|db|tx|cli)$/i;
const WRAPPER_NAME = /wrapper|helper|util|service|manager|adapter|runner|executor|repository/i;
/** A call on what these give only describes a call, and one matcher may stand for several values. */
const MOCK = /^(?:when|given|verify|should|EXPECT|Received)$/;
/** Libraries whose methods have the same names, and other forms. */
const OTHER_CLIENT =
  /@upstash\/|@vercel\/kv|valkey-glide|\b(?:coredis|aioredis|glide)\b|\bio\.vertx\b|\/redis\/mod\.ts/;

interface Receiver {
  /** The clients that it may be. */
  clients: Client[];
  /** An import shows which one it is. */
  isCertain: boolean;
  /** Its own type or name says that it is a client. */
  isNamed: boolean;
}

/** The class that a value is declared with, or is made by. */
function typeOf(node: SyntaxNode, values: Values): { name?: string; file: HostFile } {
  const value = bare(values.assigned(node) ?? node);
  const call = callOf(value);
  const made = call?.name === 'new' ? call.owner?.text : /new|creation/.test(value.type) ? call?.name : undefined;
  const isPythonClass = node.file.language.grammar === 'python' && /^[A-Z]/.test(call?.name ?? '');
  const written = values.declaredType(node) ?? made ?? (isPythonClass ? call?.name : undefined);
  return {
    name: written
      ?.replace(/[<[|].*/s, '')
      .match(/[A-Z]\w*/g)
      ?.at(-1),
    file: value.file,
  };
}

/** Before version 4, node-redis took a key count as ioredis does. */
function usesOldNodeRedis(file: HostFile, index: CallIndex): boolean {
  if (holds(file, /legacyMode|\.legacy\(|promisify/)) return true;
  const manifests = ancestors(path.dirname(file.source.path)).map((folder) => path.join(folder, 'package.json'));
  const manifest = manifests.find(isFile);
  return manifest !== undefined && /"redis"\s*:\s*"\D*[0-3]\./.test(index.source(manifest)?.text ?? '');
}

/** Each call in a file asks the same of it. */
const holds = oncePerFile(({ source }, pattern: RegExp): boolean => pattern.test(source.text));

/** Gives nothing for a wrapper, and for a library that we do not know. */
export function receiverOf({ name, owner, args }: Call, values: Values, index: CallIndex): Receiver | undefined {
  if (!owner || SELF.test(owner.text)) return undefined;
  const node = bare(owner);
  if (MOCK.test(callOf(node)?.name ?? '')) return undefined;
  const type = typeOf(node, values);
  const files = [...new Set([type.file, node.file])];
  const all = clientsFor(node.file.language.grammar);
  const marked = all.filter(({ mark }) => files.some((file) => holds(file, mark)));
  const ownName = (callOf(node) ?? referenceOf(node))?.name ?? node.text.slice(-40);
  if (type.name === undefined) {
    const isDefinedHere = files.some((file) => writesOf(file, name).some((write) => write.node.role === 'function'));
    const isImported = importsOf(node.file).some(({ local }) => local === ownName);
    const isLikely = CLIENT_NAME.test(ownName) || (marked.length > 0 && !isImported);
    if (!isLikely || WRAPPER_NAME.test(ownName) || (isDefinedHere && !callOf(bare(values.assigned(node) ?? node))))
      return undefined;
  } else {
    const isOwnClass = holds(type.file, new RegExp(`\\b(?:class|type|interface) ${type.name}\\b`));
    if (isOwnClass || !CLIENT_TYPE.test(type.name)) return undefined;
  }
  if (files.some((file) => holds(file, OTHER_CLIENT))) return undefined;
  const mayBeOld =
    marked.some((client) => client.name === 'node-redis') &&
    (args.at(-1)?.value.role === 'function' || usesOldNodeRedis(node.file, index));
  const isCertain = marked.length === 1 && !mayBeOld;
  // Java's clients are often used together, and their forms tell them apart.
  return {
    clients: isCertain && marked[0].misreads ? marked : all,
    isCertain,
    isNamed: type.name !== undefined || CLIENT_NAME.test(ownName),
  };
}
