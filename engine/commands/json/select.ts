// Finds the values that a path names.

import type { RE2JS } from 're2js';
import { type Bytes, toText } from '../../../core/bytes';
import { noteWork } from '../../profile/notes';
import {
  childAt,
  childrenOf,
  isArray,
  isEqual,
  isNumber,
  isObject,
  type Json,
  type Step,
} from '../../values/json/tree';
import type { Watchdog } from '../../watchdog';
import { compileRegularExpression } from '../regular-expression';
import type { Filter, Operator, Selector, Term, Test } from './path';

/** A value, and the way to it. The root has no `parent`. */
export interface Match {
  value: Json;
  parent?: Match;
  step?: Step;
}

const VISITS_PER_POLL = 4096;

export function stepsTo(match: Match): Step[] {
  const steps: Step[] = [];
  for (let at = match; at.parent; at = at.parent) steps.push(at.step as Step);
  return steps.reverse();
}

export function select(root: Json, selectors: Selector[], watchdog: Watchdog): Match[] {
  return new Search(watchdog).from(root, selectors);
}

/** An index from the end that lies before the start means the first item. */
function absoluteIndex(index: number, length: number): number {
  return index < 0 ? Math.max(0, index + length) : Math.min(index, length);
}

/** Below, at or above 0; nothing for values that have no order. */
function compare(a: Json, b: Json | undefined): number | undefined {
  if (isNumber(a) && isNumber(b) && typeof a !== typeof b) return compare(Number(a), Number(b));
  if (a === null || b === null) return a === b ? 0 : undefined;
  if (typeof a !== typeof b || typeof a === 'object') return undefined;
  return a < (b as typeof a) ? -1 : a > (b as typeof a) ? 1 : 0;
}

const RELATIONS: Record<Exclude<Operator, '!=' | '=~'>, (a: Json, b: Json) => boolean> = {
  '==': (a, b) => isEqual(a, b, (x, y) => compare(x, y) === 0),
  '<': (a, b) => (compare(a, b) ?? NaN) < 0,
  '<=': (a, b) => (compare(a, b) ?? NaN) <= 0,
  '>': (a, b) => (compare(a, b) ?? NaN) > 0,
  '>=': (a, b) => (compare(a, b) ?? NaN) >= 0,
};

class Search {
  private visits = 0;
  private lastPattern?: { source: Bytes; compiled: RE2JS | undefined };

  constructor(private readonly watchdog: Watchdog) {}

  from(root: Json, selectors: Selector[]): Match[] {
    let matches: Match[] = [{ value: root }];
    for (const selector of selectors) {
      const next: Match[] = [];
      for (const match of matches) this.apply(selector, match, root, next);
      matches = next;
    }
    return matches;
  }

  private apply(selector: Selector, parent: Match, root: Json, found: Match[]): void {
    const { value } = parent;
    const child = (step: Step, item = childAt(value, step)): void => {
      if (++this.visits % VISITS_PER_POLL === 0) this.watchdog.poll();
      noteWork('hashLookup');
      if (item === undefined) return;
      const match = { value: item, parent, step };
      if (selector.kind === 'descendants') this.apply(selector, match, root, found);
      else if (selector.kind !== 'filter' || this.passes(selector.filter, item, root)) found.push(match);
    };
    const length = isArray(value) ? value.items.length : 0;
    if (selector.kind === 'names') {
      for (const name of selector.names) child(name);
    } else if (selector.kind === 'indices') {
      for (const index of selector.indices) child(absoluteIndex(index, length));
    } else if (selector.kind === 'slice') {
      const end = absoluteIndex(selector.end ?? length, length);
      for (let at = absoluteIndex(selector.start ?? 0, length); at < end; at += selector.step ?? 1) child(at);
    } else {
      if (selector.kind === 'descendants') found.push(parent);
      for (const [at, item] of childrenOf(value).entries()) child(isObject(value) ? value.keys[at] : at, item);
    }
  }

  private passes(filter: Filter, current: Json, root: Json): boolean {
    return filter.some((tests) => tests.every((test) => this.holds(test, current, root)));
  }

  /** A comparison holds if it does for any of the values that its paths find. */
  private holds(test: Test, current: Json, root: Json): boolean {
    if ('group' in test) return this.passes(test.group, current, root);
    const valuesOf = (term: Term): Json[] =>
      'value' in term
        ? [term.value]
        : this.from(term.from === '@' ? current : root, term.selectors).map(({ value }) => value);
    const { left, operator, right } = test;
    const lefts = valuesOf(left);
    if (!operator || !right) return lefts.length > 0;
    if (operator === '=~' && ('value' in left || ('escaped' in right && right.escaped))) return false;
    const related = operator === '=~' ? this.matchesPattern.bind(this) : RELATIONS[operator === '!=' ? '==' : operator];
    const rights = valuesOf(right);
    return lefts.some((a) => rights.some((b) => related(a, b))) !== (operator === '!=');
  }

  private matchesPattern(text: Json, source: Json): boolean {
    if (typeof text !== 'string' || typeof source !== 'string') return false;
    if (this.lastPattern?.source !== source) {
      this.lastPattern = { source, compiled: compileRegularExpression(toText(source)) };
    }
    return this.lastPattern.compiled?.test(toText(text)) ?? false;
  }
}
