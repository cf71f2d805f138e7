import type { Memento } from 'vscode';
import { takesInputs } from '../../core/script/signature';
import type { EntryPoint } from '../scripts/entry-point';
import { type Inputs, NO_INPUTS } from './inputs';

interface Entry extends Inputs {
  /** How many keys and arguments the script named when the user filled in the form. Missing for a suggestion. */
  named?: [keys: number, args: number];
}

export type State = Pick<Memento, 'get' | 'update' | 'keys'>;

const PREFIX = 'inputs:';

/** Each script's last inputs, in the workspace's state. */
export class RememberedInputs {
  constructor(private readonly state: State) {}

  last({ id }: EntryPoint): Inputs | undefined {
    return this.state.get<Entry>(PREFIX + id);
  }

  /** The inputs to use without the form. There are none if the script now reads more inputs than before. */
  reusable({ id, signature }: EntryPoint): Inputs | undefined {
    const entry = this.state.get<Entry>(PREFIX + id);
    if (!entry) return takesInputs(signature) ? undefined : NO_INPUTS;
    if (!entry.named) return undefined;
    const [keys, args] = entry.named;
    const covered =
      signature.keys.names.length <= Math.max(keys, entry.keys.length) &&
      signature.args.names.length <= Math.max(args, entry.args.length);
    return covered ? entry : undefined;
  }

  async remember({ id, signature }: EntryPoint, inputs: Inputs): Promise<void> {
    const entry: Entry = { ...inputs, named: [signature.keys.names.length, signature.args.names.length] };
    await this.state.update(PREFIX + id, entry);
  }

  /** Fills the form that the script's first run shows. */
  async suggest(id: string, inputs: Inputs): Promise<void> {
    await this.state.update(PREFIX + id, inputs);
  }

  /**
   * Gives the inputs of a script, or of all scripts in a file, to another id. With `askFirst` they only fill the
   * form, as they may belong to another script.
   */
  move(from: string, to: string, askFirst = false): void {
    for (const key of keysUnder(this.state, PREFIX + from)) {
      const entry = this.state.get<Entry>(key);
      this.state.update(
        PREFIX + to + key.slice((PREFIX + from).length),
        askFirst ? { ...entry, named: undefined } : entry,
      );
      this.state.update(key, undefined);
    }
  }

  /** Forgets the inputs of a script, or of all scripts in a file. */
  forget(id: string): void {
    for (const key of keysUnder(this.state, PREFIX + id)) this.state.update(key, undefined);
  }
}

/** An id continues with `#` for a script in a host file, and for a function of a library. */
function keysUnder(state: State, start: string): string[] {
  return state.keys().filter((key) => key === start || key.startsWith(`${start}#`));
}
