import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { DebugProtocol } from '@vscode/debugprotocol';

/** How one client counts lines and columns, and spells files. Ours count from 1, and are paths. */
export class ClientFormat {
  readonly firstLine: number;
  readonly firstColumn: number;

  constructor(readonly client: Partial<DebugProtocol.InitializeRequestArguments> = {}) {
    this.firstLine = client.linesStartAt1 === false ? 0 : 1;
    this.firstColumn = client.columnsStartAt1 === false ? 0 : 1;
  }

  lineToClient(line: number): number {
    return line - 1 + this.firstLine;
  }

  lineFromClient(line: number): number {
    return line + 1 - this.firstLine;
  }

  fileToClient(file: string): string {
    return this.client.pathFormat === 'uri' && path.isAbsolute(file) ? pathToFileURL(file).href : file;
  }
}

/** A client may send a URI whatever it said of its paths. */
export function fileFromClient(file: string): string {
  return /^file:\/\//i.test(file) ? fileURLToPath(file) : file;
}
