import { toText } from '../../core/bytes';
import { userFrames } from '../../engine/lua/inspect';
import { isTruthy, type LuaValue } from '../../engine/lua/runtime';
import type { GlobalBreakpoints, HitCondition, Output, Trigger, TriggersBy } from '../messages';
import { asExpression, type Evaluated, type Evaluator } from './evaluator';
import { previewValue } from './preview';

/** Of one value in a logpoint's message. */
const LOGGED_LENGTH = 1000;

/** Braces with at most one level of braces inside, as a table's constructor has. */
const INTERPOLATION = /\{((?:[^{}]|\{[^{}]*\})+)\}/g;

/** The breakpoints that are set, and how often each was hit. They last from one script to the next. */
export class ActiveBreakpoints {
  /** By SHA1, and then by the offset of a statement. */
  readonly lines = new Map<string, TriggersBy<number>>();
  forAllScripts: GlobalBreakpoints = { commands: new Map(), keys: new Map(), uncaught: false, caught: false };
  hits = new Map<number, number>();
}

function isDue({ operator, count }: HitCondition, hits: number): boolean {
  if (operator === '%') return hits % count === 0;
  return operator.includes(hits === count ? '=' : hits > count ? '>' : '<');
}

/** Whether a condition failed only because the variables of a loop on this line do not exist yet. */
function awaitsLoop(problem: string): boolean {
  return userFrames(1)[0].comingLoopVariables.some((name) => problem.endsWith(`global variable '${name}'`));
}

/** Decides which of the breakpoints that one run reaches will stop it. */
export class TriggerCheck {
  /** Why a logpoint's expression failed slowly. It is not tried again, or a loop would never end. */
  private readonly givenUp = new Map<string, string>();

  constructor(
    private readonly breakpoints: ActiveBreakpoints,
    private readonly evaluator: Evaluator,
    private readonly print: (stream: Output['stream'], text: string) => void,
  ) {}

  /** Counts the hits, and gives the ids of those that stop. `mayPrint` is asked before one prints. */
  fire(triggers: readonly Trigger[], mayPrint: (id: number) => boolean): number[] {
    return triggers.filter((trigger) => this.stops(trigger, mayPrint)).map(({ id }) => id);
  }

  private stops({ id, condition, hitCondition, logMessage }: Trigger, mayPrint: (id: number) => boolean): boolean {
    if (condition !== undefined) {
      const outcome = this.evaluate(asExpression(condition));
      if ('problem' in outcome) {
        if (awaitsLoop(outcome.problem)) return false;
        // Stop here: running on would hide that the condition is broken.
        if (mayPrint(id)) this.print('error', `The condition ${condition} failed: ${outcome.problem}`);
        return true;
      }
      if (!isTruthy(outcome.value[0])) return false;
    }
    if (hitCondition) {
      const hits = (this.breakpoints.hits.get(id) ?? 0) + 1;
      this.breakpoints.hits.set(id, hits);
      if (!isDue(hitCondition, hits)) return false;
    }
    if (logMessage !== undefined && mayPrint(id)) {
      const text = logMessage.replace(INTERPOLATION, (_, source) => this.interpolate(source));
      this.print('result', text);
    }
    return logMessage === undefined;
  }

  private interpolate(source: string): string {
    const known = this.givenUp.get(source);
    if (known) return known;
    const outcome = this.evaluate(source);
    if ('value' in outcome) {
      const [value] = outcome.value;
      return typeof value === 'string' && value.length <= LOGGED_LENGTH
        ? toText(value)
        : previewValue(value, LOGGED_LENGTH);
    }
    const text = `<${outcome.problem}>`;
    if (outcome.aborted) this.givenUp.set(source, text);
    return text;
  }

  private evaluate(source: string): Evaluated<LuaValue[]> {
    return this.evaluator.tryLua(userFrames(1)[0], source);
  }
}
