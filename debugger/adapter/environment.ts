import type { ReadText } from '../../core/script/source';
import type { ServerAddress } from '../../runner/live/server-address';
import type { ChosenRun } from '../runtime/launched';

export type { ChosenRun };

/** What the program that holds the adapter adds to it. */
export interface Environment {
  /** Unsaved text. */
  read?: ReadText;
  /** A saved server, with its password. That keeps the password out of the launch configuration. */
  savedServer?(name: string): Promise<ServerAddress>;
  /** Throws a `UserError` where no live server may be contacted. */
  checkLiveAllowed?(): void;
  /** For a `url` that has none. */
  password?: string;
  /** The run that the user chose in the editor, in place of `program` and its inputs. */
  chosenRun?(): Promise<ChosenRun>;
}
