import type { Bytes } from '../../../core/bytes';
import type { Row } from '../../../core/key-snapshot';
import type { Value } from '../../keyspace/value';
import { formatJson } from './format';
import { childAt, childrenOf, cloneJson, isArray, isObject, type Json, type Step } from './tree';

/** A key of the JSON module. */
export class JsonDocument implements Value {
  constructor(public root: Json = null) {}

  get type(): 'ReJSON-RL' {
    return 'ReJSON-RL';
  }

  /** The members or items of the root, or 1 for a scalar. */
  get size(): number {
    return isArray(this.root) || isObject(this.root) ? childrenOf(this.root).length : 1;
  }

  get encoding(): string {
    return 'raw';
  }

  clone(): JsonDocument {
    return new JsonDocument(cloneJson(this.root));
  }

  /** Each scalar, and each empty array or object, under its path. */
  rows(): Iterable<Row> {
    return leaves(this.root, '$');
  }

  get(steps: Step[]): Json | undefined {
    return steps.reduce<Json | undefined>(childAt, this.root);
  }

  /** Replaces a value, or adds a member to an object. */
  set(steps: Step[], value: Json): void {
    const step = steps.at(-1);
    const parent = this.get(steps.slice(0, -1));
    if (step === undefined) this.root = value;
    else if (typeof step === 'number' && isArray(parent)) parent.set(step, value);
    else if (typeof step === 'string' && isObject(parent)) parent.set(step, value);
  }

  /** Returns whether there was such a member or item. */
  delete(steps: Step[]): boolean {
    const step = steps.at(-1);
    const parent = this.get(steps.slice(0, -1));
    if (typeof step === 'number' && isArray(parent)) return parent.items.splice(step, 1).length > 0;
    return typeof step === 'string' && isObject(parent) && parent.delete(step);
  }
}

function* leaves(value: Json, path: Bytes): Iterable<Row> {
  const children = childrenOf(value);
  if (children.length === 0) yield { label: path, value: formatJson(value) };
  for (const [at, child] of children.entries()) {
    const step = isObject(value) ? value.keys[at] : at;
    const plain = typeof step === 'string' && /^[a-z_]\w*$/i.test(step);
    yield* leaves(child, plain ? `${path}.${step}` : `${path}[${JSON.stringify(step)}]`);
  }
}
