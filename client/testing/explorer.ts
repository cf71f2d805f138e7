import path from 'node:path';
import * as vscode from 'vscode';
import { type Case, type CaseFile, isChecked } from '../../core/cases/case';
import { isCaseFile, loadCaseFile } from '../../core/cases/case-files';
import { isFile } from '../../core/script/source';
import { plainText } from '../display';
import { findOpenDocument, readShownText } from '../documents';
import { reportErrors } from '../messages';
import { detailsOf } from './coverage';
import { lineRange, runTests, type Selection } from './test-run';

/** A file is read again once typing pauses. */
const DEBOUNCE_MS = 200;

const { Run, Debug, Coverage } = vscode.TestRunProfileKind;

/** The Test Explorer's tree: an item for each case file, and under it one for each case. */
export class Explorer implements vscode.Disposable {
  private controller?: vscode.TestController;
  private readonly stale = new Map<string, vscode.Uri>();
  private timer?: NodeJS.Timeout;

  constructor(private readonly search: () => Promise<void>) {}

  update(uri: vscode.Uri): void {
    this.stale.set(uri.toString(), uri);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.loadStaleFiles(), DEBOUNCE_MS);
  }

  /** Looks again at the files in a folder, or at all, as they may be gone. */
  prune(under?: vscode.Uri): void {
    for (const [id, { uri }] of this.controller?.items ?? [])
      if (uri && id.startsWith(under?.toString() ?? '')) this.update(uri);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.controller?.dispose();
  }

  private loadStaleFiles(): void {
    for (const uri of this.stale.values()) this.load(uri);
    this.stale.clear();
  }

  private start(): vscode.TestController {
    const controller = vscode.tests.createTestController('redisLua', 'Redis Lua');
    controller.refreshHandler = this.search;
    for (const [label, kind] of Object.entries({ Run, Debug, Coverage })) {
      const profile = controller.createRunProfile(
        label,
        kind,
        (request, token) => reportErrors(() => runTests(controller, request, this.select(controller, request), token)),
        true,
      );
      if (kind === Coverage) profile.loadDetailedCoverage = async (_, file) => detailsOf(file);
    }
    return controller;
  }

  /** Reads a file as the editor shows it, and makes its items match. */
  private load(uri: vscode.Uri): CaseFile | undefined {
    const id = uri.toString();
    const file = uri.fsPath;
    const isInView = vscode.workspace.getWorkspaceFolder(uri) ?? findOpenDocument(file);
    if (!isInView || !isFile(file) || !isCaseFile(file, readShownText)) {
      this.controller?.items.delete(id);
      return undefined;
    }
    this.controller ??= this.start();
    const { controller } = this;
    const parsed = loadCaseFile(file, readShownText);
    const item = controller.items.get(id) ?? controller.createTestItem(id, plainText(path.basename(file)), uri);
    controller.items.add(item);
    item.description = path.posix.dirname(vscode.workspace.asRelativePath(uri)).replace(/^\.$/, '');
    item.range = lineRange(1);
    const [problem] = parsed.problems;
    item.error = problem && `Line ${problem.location.line}: ${problem.message}`;
    const itemOf = (testCase: Case): vscode.TestItem => {
      const child =
        item.children.get(idOf(testCase)) ?? controller.createTestItem(idOf(testCase), plainText(testCase.name), uri);
      child.range = lineRange(testCase.line);
      child.description = isChecked(testCase) ? undefined : 'not checked';
      return child;
    };
    // A half-typed file keeps its cases and their results.
    if (!problem || parsed.cases.length > 0) item.children.replace(parsed.cases.map(itemOf));
    return parsed;
  }

  /** What a request asks for, as the files are now. */
  private select(controller: vscode.TestController, { include, exclude }: vscode.TestRunRequest): Selection {
    this.loadStaleFiles();
    const included = new Set(include ?? [...controller.items].map(([, item]) => item));
    const excluded = new Set(exclude);
    const selection: Selection = { cases: new Map(), problems: new Map() };
    for (const fileItem of new Set([...included].map((item) => item.parent ?? item))) {
      const parsed = !excluded.has(fileItem) && fileItem.uri && this.load(fileItem.uri);
      if (!parsed) continue;
      if (parsed.problems.length > 0) selection.problems.set(fileItem, parsed.problems);
      for (const testCase of parsed.cases) {
        const item = fileItem.children.get(idOf(testCase));
        if (item && !excluded.has(item) && (included.has(item) || included.has(fileItem)))
          selection.cases.set(testCase, item);
      }
    }
    return selection;
  }
}

/** VS Code forbids a zero byte in an id. */
function idOf({ name }: Case): string {
  return JSON.stringify(name);
}
