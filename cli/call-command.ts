import { Command, type ParseOptionsResult } from 'commander';

/** Hyphens, or the dashes that a word processor makes of them. */
const DASHED_NAME = /^[-\u2010-\u2015\u2212]+([^=\s]*)/;
const SERVER_URL = /^([^=\s]*[=\s])?((redis|valkey)s?(\+sentinel)?|unix):\/\//i;
/** The options with which redis-cli and other tools name a server. */
const REDIS_CLI_ADDRESS = /^(--(host|port|socket)[= ]|-p \d+$|-h (localhost$|[\w-]+\.\w))/i;

/**
 * A command that takes `KEY... , ARG...`. After the comma, a word is an option only if it is exactly one of the
 * command's long options, so that `-inf` and `--x` are arguments. After `--`, no word is an option. The values of
 * `--arg` are passed on as if they stood after the comma.
 */
export class CallCommand extends Command {
  override parseOptions(words: string[]): ParseOptionsResult {
    const options: string[] = [];
    const beforeComma: string[] = [];
    const args: string[] = [];
    let hasComma = false;
    let hasDashes = false;
    for (let at = 0; at < words.length; at++) {
      const word = words[at];
      const known = hasDashes
        ? undefined
        : this.options.find(({ long, required }) => long === (required ? word.split('=')[0] : word));
      if (known?.required) {
        const value = word === known.long ? words[++at] : word.slice(word.indexOf('=') + 1);
        if (value === undefined) return super.parseOptions([word]);
        if (known.long === '--arg') args.push(value);
        else if (nearestOption(value)) this.error(`error: option '${known.flags}' argument missing`);
        else options.push(`${known.long}=${value}`);
      } else if (known || (!hasDashes && word === '--help')) options.push(word);
      else if (!hasDashes && word === '--') hasDashes = true;
      else if (!hasComma && word === ',') hasComma = true;
      else if (!hasComma && !hasDashes && /^-\D/.test(word)) return super.parseOptions([word]);
      else {
        const meant = nearestOption(word, words[at + 1]);
        if (meant) this.refuse(word, meant);
        (hasComma ? args : beforeComma).push(word);
      }
    }
    const comma = hasComma || args.length > 0 ? [','] : [];
    return super.parseOptions([...options, '--', ...beforeComma, ...comma, ...args]);
  }

  private refuse(word: string, meant: string): void {
    const advice = word === meant ? `to use the option ${meant}, put it before the lone --.` : `did you mean ${meant}?`;
    this.error(`error: ${advice} Nothing was run. To pass '${word}' to the script, put --arg before it.`);
  }
}

/**
 * The option that a word is, or nearly is, of those that decide where a script runs. Taken as a key or an argument, it
 * would turn a dry run into a real one, or a real one into a run on the empty engine, or on another kind of engine.
 */
function nearestOption(word: string, next = ''): string | undefined {
  const name = DASHED_NAME.exec(word)?.[1].toLowerCase().replace(/[-_]/g, '');
  if (!name) return undefined;
  if (name.startsWith('dry') || isTypoOf(name, 'dryrun', 2) || isTypoOf(name, 'dry', 1)) return '--dry-run';
  const namesServer = SERVER_URL.test(word) || SERVER_URL.test(next) || REDIS_CLI_ADDRESS.test(`${word} ${next}`);
  if (namesServer || isTypoOf(name, 'url', 1)) return '--url';
  return ['--target', '--cluster'].find((option) => isTypoOf(name, option.slice(2), 1));
}

/** Whether at most so many typos explain it: a letter added, left out or wrong, or two letters swapped. */
function isTypoOf(typed: string, name: string, typos: number): boolean {
  if (typed === name) return true;
  if (typed[0] === name[0]) return isTypoOf(typed.slice(1), name.slice(1), typos);
  if (typos === 0) return false;
  const after = (skipTyped: number, skipName: number): boolean =>
    isTypoOf(typed.slice(skipTyped), name.slice(skipName), typos - 1);
  return after(1, 0) || after(0, 1) || after(1, 1) || (typed[0] === name[1] && typed[1] === name[0] && after(2, 2));
}
