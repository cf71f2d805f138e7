import type { Command, KeySpec } from './catalog';
import type { Words } from './match-arguments';

/** The indices in `words` that hold keys. */
export function keyPositions(command: Command, words: Words): number[] {
  const positions = command.keySpecs.flatMap((spec) =>
    spec.flags.includes('not_key') ? [] : specPositions(spec, words),
  );
  return command.name === 'sort' ? [...positions, ...sortDestination(words)] : positions;
}

/** The indices in `words` that one key specification covers. */
export function specPositions(spec: KeySpec, words: Words): number[] {
  let first = firstPosition(spec, words);
  if (first === undefined) return [];
  let last: number;
  let step: number;
  if (spec.counted) {
    step = spec.counted[2];
    const count = Number(words[first + spec.counted[0]]);
    first += spec.counted[1];
    last = first + (count - 1) * step;
    // Redis finds no keys where the count is more than there are.
    if (last >= words.length) return [];
  } else if (spec.range) {
    const [offset, , limit] = spec.range;
    step = spec.range[1];
    const available = Math.floor((words.length - first) / (limit || 1));
    last = first + offset + (offset < 0 ? available : 0);
  } else {
    return [];
  }
  const positions: number[] = [];
  for (let at = first; at <= last && at < words.length; at += step) positions.push(at);
  return positions;
}

function firstPosition({ index, keyword }: KeySpec, words: Words): number | undefined {
  if (!keyword) return index;
  const [word, from] = keyword;
  for (let at = from < 0 ? words.length + from : from; at > 0 && at < words.length; at += Math.sign(from)) {
    if (words[at]?.toUpperCase() === word) return at + 1;
  }
  return undefined;
}

const SORT_OPTION_VALUES: ReadonlyMap<string, number> = new Map(Object.entries({ LIMIT: 2, BY: 1, GET: 1, STORE: 1 }));

/** SORT's specification cannot say where STORE is. The last one counts. */
function sortDestination(words: Words): number[] {
  let destination: number[] = [];
  for (let at = 2; at < words.length - 1; at++) {
    const option = words[at]?.toUpperCase() ?? '';
    if (option === 'STORE') destination = [at + 1];
    at += SORT_OPTION_VALUES.get(option) ?? 0;
  }
  return destination;
}
