import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Connection, type Diagnostic, DiagnosticSeverity, DiagnosticTag } from 'vscode-languageserver';
import { cached } from '../core/cached';
import { isCaseFile } from '../core/cases/case-files';
import type { UserError } from '../core/user-error';
import type { Report } from '../lint/finding';
import { lintScripts } from '../lint/pipeline';
import { ruleLink } from '../lint/rule-links';
import { missingFragments } from './file-moves';
import { DOCUMENT_STATUS_NOTIFICATION } from './messages';
import type { DocumentStatus } from './protocol';
import { type Contents, filesBehind, type Workspace } from './workspace';

/** After a slow check, the next waits about as long as it took, so that requests get their turn. */
const QUICK_CHECK_MS = 50;
const MAX_IDLE_MS = 500;

/** A move or a checkout gives a burst of events. */
const CLOSED_FILES_DELAY_MS = 200;

const SOURCE = 'redis-lua';
const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  hint: DiagnosticSeverity.Hint,
};

export function toDiagnostic(workspace: Workspace, { script, range, rule, severity, message }: Report): Diagnostic {
  return {
    range: workspace.toRange(script, range),
    severity: SEVERITIES[severity],
    source: SOURCE,
    code: rule,
    codeDescription: { href: ruleLink(rule) },
    message,
    tags: rule === 'unused-local' ? [DiagnosticTag.Unnecessary] : undefined,
  };
}

function failureDiagnostic({ location, message }: UserError): Diagnostic {
  const start = { line: (location?.line ?? 1) - 1, character: (location?.column ?? 1) - 1 };
  return { range: { start, end: start }, severity: DiagnosticSeverity.Error, source: SOURCE, message };
}

function kindOf(file: string, [first]: Contents['scripts']): DocumentStatus['kind'] {
  if (!first) return 'other';
  return first.host ? 'host' : first.file === file ? 'script' : 'fragment';
}

/** What the check of one open document found: in that document, and in the fragments and project file that it uses. */
interface CheckResult {
  diagnostics: Map<string, Diagnostic[]>;
  files: Set<string>;
  kind: DocumentStatus['kind'];
  idleUntil: number;
}

/** Checks open documents as they change, and pushes what it finds. */
export class Diagnostics {
  private readonly results = new Map<string, CheckResult>();
  private readonly timers = new Map<string, NodeJS.Timeout>();
  private readonly checks = new WeakMap<Contents, Promise<Report[] | undefined>>();
  /** The missing includes and preludes that the last check of closed files found. */
  private missing = new Map<string, Diagnostic[]>();
  private closedFilesTimer?: NodeJS.Timeout;

  constructor(
    private readonly connection: Connection,
    private readonly workspace: Workspace,
  ) {}

  /** The reports for a document as it is now. There are none where it changed during the check. */
  reportsOf(file: string): Promise<Report[] | undefined> {
    const contents = this.workspace.contentsOf(file);
    return cached(this.checks, contents, () => this.check(file, contents));
  }

  private async check(file: string, contents: Contents): Promise<Report[] | undefined> {
    const isCurrent = (): boolean => this.workspace.contentsOf(file) === contents;
    // Pausing between the users of a fragment keeps typing smooth.
    const mayContinue = (): Promise<boolean> => nextTurn().then(isCurrent);
    const reports = await lintScripts(contents.scripts, this.workspace.index, (other) => other === file, {
      mayContinue,
      hostUses: contents.uses && [contents.uses],
    });
    return isCurrent() ? reports : undefined;
  }

  edited(file: string): void {
    this.schedule(file);
    this.recheckUsers(file);
  }

  /** Checks each other document that is built from a file, or calls its scripts. */
  recheckUsers(file: string): void {
    for (const [other, { files }] of this.results) if (other !== file && files.has(file)) this.schedule(other, 10);
  }

  refreshAll(): void {
    for (const file of this.workspace.openFiles()) this.schedule(file, 10);
    if (this.missing.size > 0) this.checkClosedFiles();
  }

  /** Reports what a move or a deletion has broken, in files that are not open. */
  checkClosedFiles(): void {
    const check = (): void => {
      const previous = this.missing;
      const found = new Map<string, Diagnostic[]>();
      for (const failure of missingFragments(this.workspace)) {
        if (failure.location) cached(found, failure.location.file, () => []).push(failureDiagnostic(failure));
      }
      this.missing = found;
      for (const file of new Set([...previous.keys(), ...found.keys()])) {
        if (!this.workspace.documentOf(file)) this.publish(file);
      }
    };
    clearTimeout(this.closedFilesTimer);
    this.closedFilesTimer = setTimeout(() => {
      try {
        check();
      } catch (error) {
        this.connection.console.error(`Cannot check the closed files: ${(error as Error).stack}`);
      }
    }, CLOSED_FILES_DELAY_MS);
  }

  closed(file: string, uri: string): void {
    const result = this.results.get(file);
    clearTimeout(this.timers.get(file));
    this.timers.delete(file);
    this.results.delete(file);
    for (const other of result?.diagnostics.keys() ?? []) this.publish(other, other === file ? uri : undefined);
  }

  private schedule(file: string, delayMs = 0): void {
    const wait = Math.max(delayMs, (this.results.get(file)?.idleUntil ?? 0) - performance.now());
    clearTimeout(this.timers.get(file));
    const run = (): void => {
      this.timers.delete(file);
      this.update(file).catch((error) => this.connection.console.error(`Cannot check ${file}: ${error.stack}`));
    };
    this.timers.set(file, setTimeout(run, wait));
  }

  private async update(file: string): Promise<void> {
    const started = performance.now();
    const reports = await this.reportsOf(file);
    if (!this.workspace.documentOf(file)) return;
    if (!reports) return this.schedule(file);
    const contents = this.workspace.contentsOf(file);
    const { scripts, failures } = contents;
    const diagnostics = new Map<string, Diagnostic[]>([[file, []]]);
    const add = (where: string, diagnostic: Diagnostic): void => {
      cached(diagnostics, where, () => []).push(diagnostic);
    };
    for (const report of reports) add(report.range.file, toDiagnostic(this.workspace, report));
    for (const failure of failures) add(failure.location?.file ?? file, failureDiagnostic(failure));

    const previous = this.results.get(file);
    const files = new Set(filesBehind(contents));
    const kind = isCaseFile(file, this.workspace.read) ? 'cases' : kindOf(file, scripts);
    const now = performance.now();
    this.results.set(file, {
      diagnostics,
      files,
      kind,
      idleUntil: now + Math.min(now - started - QUICK_CHECK_MS, MAX_IDLE_MS),
    });
    for (const other of new Set([...diagnostics.keys(), ...(previous?.diagnostics.keys() ?? [])])) {
      if (other === file || !this.results.has(other) || !this.results.get(other)?.files.size) this.publish(other);
    }
    if (kind !== previous?.kind) {
      const status: DocumentStatus = { uri: this.workspace.uriOf(file), kind };
      void this.connection.sendNotification(DOCUMENT_STATUS_NOTIFICATION, status);
    }
    // A new include makes a fragment of a file that is open.
    if (kind !== 'script') return;
    for (const other of files) if (this.results.get(other)?.files.has(file) === false) this.schedule(other, 10);
  }

  /** An open script or fragment shows its own check. Any other file shows what its open users found in it. */
  private publish(file: string, uri: string = this.workspace.uriOf(file)): void {
    const own = this.results.get(file);
    const found = (own?.files.size ? [own] : [...this.results.values()]).flatMap(
      (result) => result.diagnostics.get(file) ?? [],
    );
    if (found.length === 0 && !own) found.push(...(this.missing.get(file) ?? []));
    const once = new Map(
      found.map((diagnostic) => [JSON.stringify([diagnostic.range, diagnostic.message]), diagnostic]),
    );
    const version = this.workspace.documentOf(file)?.version;
    void this.connection.sendDiagnostics({ uri, version, diagnostics: [...once.values()] });
  }
}
