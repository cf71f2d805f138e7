import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { DebugProtocol } from '@vscode/debugprotocol';
import type { Position } from './placement';

/** How one client counts lines and columns, and spells files. Ours count from 1, and are paths. */
export class ClientFormat {
  readonly firstLine: number;
  readonly firstColumn: number;

  constructor(readonly client: Partial<DebugProtocol.InitializeRequestArguments> = {}) {
    this.firstLine = client.linesStartAt1 === false ? 0 : 1;
    this.firstColumn = client.columnsStartAt1 === false ? 0 : 1;
  }

  positionToClient({ line, column }: Position): Position {
    return {
      line: line - 1 + this.firstLine,
      column: column === undefined ? undefined : column - 1 + this.firstColumn,
    };
  }

  positionFromClient({ line, column }: Position): Position {
    return {
      line: line + 1 - this.firstLine,
      column: typeof column === 'number' ? column + 1 - this.firstColumn : undefined,
    };
  }

  /** Where a completion starts, after this many characters. nvim-dap counts that from 0, whatever it says of columns. */
  completionStart(before: number): number {
    return before + (this.client.clientID === 'neovim' ? 0 : this.firstColumn);
  }

  fileToClient(file: string): string {
    return this.client.pathFormat === 'uri' && path.isAbsolute(file) ? pathToFileURL(file).href : file;
  }
}

/** A client may send a URI whatever it said of its paths. */
export function fileFromClient(file: string): string {
  return /^file:\/\//i.test(file) ? fileURLToPath(file) : file;
}
