import type { HitCondition, Trigger, TriggersBy } from '../messages';

/** What a client says of a breakpoint of any kind. */
export interface Conditions {
  condition?: string;
  hitCondition?: string;
  logMessage?: string;
}

/** A breakpoint as it was asked for. One with a `problem` never stops. */
export interface Breakpoint<Where> {
  where: Where;
  trigger: Trigger;
  problem?: string;
}

/** What the client is told of a breakpoint. */
export interface BreakpointStatus {
  id: number;
  verified: boolean;
  line?: number;
  column?: number;
  message?: string;
}

export function statusOf({ trigger, problem }: Breakpoint<unknown>): BreakpointStatus {
  return { id: trigger.id, verified: !problem, message: problem };
}

function parseHitCondition(text: string): HitCondition | undefined {
  const [, sign = '==', digits] = /^(>=?|<=?|={1,3}|%)?\s*(\d+)$/.exec(text.replace(/(%\s*\d+)\s*==\s*0$/, '$1')) ?? [];
  if (digits === undefined || (sign === '%' && Number(digits) === 0)) return undefined;
  return { operator: sign[0] === '=' ? '==' : (sign as HitCondition['operator']), count: Number(digits) };
}

/** Numbers breakpoints. Clients send whole lists, and a breakpoint that stays keeps its id and so its hit count. */
export class BreakpointNumbers {
  private lastId = 0;

  replace<Where>(old: readonly Breakpoint<Where>[], wanted: [Where, Conditions][]): Breakpoint<Where>[] {
    const spell = ({ where, trigger }: Breakpoint<Where>): string => JSON.stringify([where, { ...trigger, id: 0 }]);
    const ids = new Map(old.map((entry) => [spell(entry), entry.trigger.id]));
    return wanted.map(([where, conditions]) => {
      const entry = read(where, conditions);
      entry.trigger.id = ids.get(spell(entry)) ?? ++this.lastId;
      ids.delete(spell(entry));
      return entry;
    });
  }
}

function read<Where>(where: Where, { condition, hitCondition: hits, logMessage }: Conditions): Breakpoint<Where> {
  const text = hits?.trim();
  const hitCondition = text ? parseHitCondition(text) : undefined;
  const trigger = {
    id: 0,
    condition: condition?.trim() || undefined,
    hitCondition,
    logMessage: logMessage || undefined,
  };
  if (!text || hitCondition) return { where, trigger };
  return { where, trigger, problem: 'A hit count is a number, alone or after one of == > >= < <= %' };
}

export function addTrigger<Key>(triggers: TriggersBy<Key>, key: Key, trigger: Trigger): void {
  triggers.set(key, [...new Set(triggers.get(key)).add(trigger)]);
}
