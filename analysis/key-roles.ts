import type { Command } from '../core/catalog/catalog';
import { commandLabel } from '../core/catalog/check-arguments';
import type { ArgumentMatch } from '../core/catalog/match-arguments';

const CREATES =
  /^(append|(de|in)cr(by(float)?)?|getset|[lr]push|p?setex|set(nx|range|bit)?|mset(nx)?|[sz]add|zincrby)$/;
const SETS_MEMBERS = /^(hm?set(nx)?|hincrby(float)?|zadd|zincrby|geoadd)$/;
const DELETES = /^(del|unlink|getdel)$/;
/** These give 0 for a key or member that is not there. */
const MEASURES = /^(exists|hexists|sismember|[hlx]len|strlen|[sz]card|z(lex)?count|expire|pexpire)$/;
/** In these, a key that exists tells nothing of the reply. */
const NEEDS_MORE_THAN_THE_KEY = /^(z(m?score|(rev)?rank|add)|lpos|geo.*|set|x.*|sort.*|mget)$/;

/** What a call does with the keys and members that it names. */
export interface KeyRoles {
  name: string;
  label: string;
  /** Positions among its words. */
  keys: number[];
  members: number[];
  creates: boolean;
  setsMembers: boolean;
  deletes: boolean;
  /** It removes what it gives. */
  takes: boolean;
  measures: boolean;
  /** What it measures is a size. */
  counts: boolean;
  needsMoreThanTheKey: boolean;
}

export function keyRoles(command: Command, { values, options }: ArgumentMatch): KeyRoles {
  const { name } = command;
  const keys: number[] = [];
  const members: number[] = [];
  values.forEach((argument, at) => {
    if (argument?.type === 'key') keys.push(at);
    if (argument?.name === 'field' || argument?.name === 'member') members.push(at);
  });
  return {
    name,
    label: commandLabel(command),
    keys,
    members,
    creates: CREATES.test(name) && !options.has('XX'),
    setsMembers: SETS_MEMBERS.test(name) && !options.has('XX'),
    deletes: DELETES.test(name),
    takes: /pop|move|del/.test(name),
    measures: MEASURES.test(name),
    counts: /len|card|count/.test(name),
    needsMoreThanTheKey: NEEDS_MORE_THAN_THE_KEY.test(name),
  };
}
