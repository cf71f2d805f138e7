import {
  type CompletionItem,
  type Connection,
  type Hover,
  type InlayHint,
  InlayHintKind,
  type Location,
  LSPErrorCodes,
  Range,
  ResponseError,
  type TextDocumentPositionParams,
  type TextDocuments,
} from 'vscode-languageserver';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { URI } from 'vscode-uri';
import { isCaseFile } from '../core/cases/case-files';
import { type Dialect, dialectOf } from '../core/dialect/dialect';
import { certainSha } from '../core/hosts/hosts';
import { findScripts } from '../core/project/find-scripts';
import { firstLine } from '../core/script/address';
import { sourceOf, toFileRange } from '../core/script/locations';
import type { Script } from '../core/script/script';
import { inferSignature } from '../core/script/signature';
import { isUserError } from '../core/user-error';
import { callAt, describeCall } from './calls/at-call';
import { callDefinitions, callHints, callLenses, callNames, callReferences, callsInFile } from './calls/call-requests';
import { completeCaseFile, hoverInCaseFile } from './cases/case-completion';
import { withCaseLenses } from './cases/case-lenses';
import { type Abilities, contentFor, itemFor, signatureFor, symbolsFor } from './client-abilities';
import { toWorkspaceEdit } from './code-actions';
import { type Cursor, cursorIn, tokenAt } from './editing/analyzed-script';
import { complete, resolveCompletion } from './features/completion';
import { hover } from './features/hover';
import { namedInputs } from './features/input-names';
import { lensesOf, referenceTo } from './features/lenses';
import { metaFile } from './features/meta-file';
import { otherOccurrencesAt } from './features/other-names';
import {
  type Binding,
  bindingAt,
  checkRename,
  includeAt,
  linkedBindings,
  type Occurrence,
  occurrencesOf,
} from './features/references';
import { signatureHelp } from './features/signature-help';
import { symbolsOf } from './features/symbols';
import { INPUT_NAMES_REQUEST, META_FILE_REQUEST, SCRIPTS_REQUEST, USERS_REQUEST } from './messages';
import type { Workspace } from './workspace';

/** Answers the requests that only read: each finds its scripts, asks a feature, and turns offsets into positions. */
export function answerRequests(
  connection: Connection,
  documents: TextDocuments<TextDocument>,
  workspace: Workspace,
  abilities: () => Abilities,
): void {
  /** A handler for a request about a position. It answers null for a document that is not open. */
  function atPosition<Params extends TextDocumentPositionParams, Result>(
    answer: (place: { file: string; offset: number; cursor?: Cursor }, params: Params) => Result | undefined,
  ): (params: Params) => Result | null {
    return (params) => {
      const document = documents.get(params.textDocument.uri);
      if (!document) return null;
      const file = workspace.fileOf(document);
      const offset = workspace.offsetIn(document, params.position);
      return answer({ file, offset, cursor: workspace.cursorAt(file, offset) }, params) ?? null;
    };
  }

  /** A fragment is shown as it is in the first script that uses it. */
  function inEachScript<Item>(uri: string, answer: (script: Script, file: string) => Item[]): Item[] {
    const document = documents.get(uri);
    if (!document) return [];
    const file = workspace.fileOf(document);
    const { scripts } = workspace.contentsOf(file);
    return scripts.slice(0, scripts[0]?.host ? undefined : 1).flatMap((script) => answer(script, file));
  }

  function inDocument<Result>(uri: string, answer: (within: Workspace, file: string) => Result): Result | undefined {
    const document = documents.get(uri);
    return document && answer(workspace, workspace.fileOf(document));
  }

  function linked(cursor: Cursor): Binding[] {
    const binding = bindingAt(cursor);
    return binding
      ? linkedBindings(binding, (file) => workspace.usersOf(file).map((user) => workspace.index.load(user)))
      : [];
  }

  function targetOf(file: string): Dialect | undefined {
    const { target } = workspace.index.project(file);
    return target ? dialectOf(target) : undefined;
  }

  function toLocation({ analyzed, range }: Occurrence): Location {
    return { uri: workspace.uriOf(range.file), range: workspace.toRange(analyzed.script, range) };
  }

  connection.onCompletion(
    atPosition(({ file, cursor }, { context, position }): CompletionItem[] | undefined => {
      if (isCaseFile(file, workspace.read)) return completeCaseFile(file, workspace.read, position, targetOf(file));
      if (!cursor) return undefined;
      const isTriggered = context?.triggerCharacter !== undefined;
      const withSnippets = abilities().completion?.completionItem?.snippetSupport === true;
      const { items, range: replaced } = complete(cursor, {
        withSnippets,
        isTriggered,
        target: targetOf(cursor.script.file),
      });
      const range = workspace.toRange(cursor.script, replaced);
      return items.map(({ insertText, ...item }) => ({
        ...itemFor(abilities(), item),
        textEdit: { range, newText: insertText ?? item.label },
      }));
    }),
  );
  connection.onCompletionResolve((item) => itemFor(abilities(), resolveCompletion(item)));
  connection.onSignatureHelp(
    atPosition(({ cursor }) => {
      const help = cursor && signatureHelp(cursor);
      return help && signatureFor(abilities(), help);
    }),
  );

  connection.onHover(
    atPosition(async ({ file, offset, cursor }, { position }): Promise<Hover | null> => {
      if (isCaseFile(file, workspace.read)) return hoverInCaseFile(workspace.read(file) ?? '', position);

      const isOnInput = cursor && /^(?:KEYS|ARGV|\d+)$/.test(tokenAt(cursor)?.text ?? '');
      const names = isOnInput ? (await callNames(workspace, file))(cursor.script) : undefined;
      const atCall = cursor ? undefined : callAt(callsInFile(workspace, file), offset);
      const found = cursor
        ? hover(cursor, names)
        : atCall && { contents: describeCall(atCall.call), range: atCall.range };
      if (!found) return null;
      return {
        contents: contentFor(abilities().hover?.contentFormat, found.contents),
        range: workspace.toRange(cursor?.script, found.range),
      };
    }),
  );

  connection.onDefinition(
    atPosition(async ({ file, offset }) => {
      const { scripts } = workspace.contentsOf(file);
      const source = scripts[0] && !scripts[0].host ? sourceOf(scripts[0], file) : undefined;
      const included = source && includeAt(source, offset);
      if (included) return [{ uri: workspace.uriOf(included), range: Range.create(0, 0, 0, 0) }];
      // A name in a fragment may be declared by each script that uses it.
      const cursors = scripts.flatMap((script) => cursorIn([script], file, offset) ?? []);
      const bindings = cursors.flatMap((cursor) => bindingAt(cursor) ?? []);
      const own = (bindings.length > 0 ? occurrencesOf(bindings) : cursors.slice(0, 1).flatMap(otherOccurrencesAt))
        .filter(({ isDeclaration }) => isDeclaration)
        .map(toLocation);
      return own.length > 0 ? own : callDefinitions(workspace, file, offset);
    }),
  );

  connection.onReferences(
    atPosition(async ({ file, offset, cursor }, { context }) => {
      const withScript = context?.includeDeclaration !== false;

      const found = !cursor ? [] : bindingAt(cursor) ? occurrencesOf(linked(cursor)) : otherOccurrencesAt(cursor);
      const own = found.filter(({ isDeclaration }) => withScript || !isDeclaration).map(toLocation);

      const calls = await callReferences(workspace, file, offset, { isOnName: found.length > 0, withScript });
      return cursor || calls.length > 0 ? [...own, ...calls] : null;
    }),
  );

  connection.onPrepareRename(
    atPosition(({ cursor }) => {
      if (!cursor) return undefined;
      const token = bindingAt(cursor) && tokenAt(cursor);
      return token && workspace.toRange(cursor.script, toFileRange(cursor.script, token.start, token.end));
    }),
  );

  connection.onRenameRequest(
    atPosition(({ cursor }, { newName }) => {
      const bindings = cursor ? linked(cursor) : [];
      if (bindings.length === 0) return undefined;
      try {
        checkRename(bindings, newName);
      } catch (error) {
        throw isUserError(error) ? new ResponseError(LSPErrorCodes.RequestFailed, error.message) : error;
      }
      const edits = occurrencesOf(bindings).map(({ analyzed, range }) => ({
        script: analyzed.script,
        range,
        text: newName,
      }));
      return toWorkspaceEdit(workspace, edits);
    }),
  );

  connection.onDocumentSymbol(({ textDocument: { uri } }) =>
    symbolsFor(
      abilities(),
      uri,
      inEachScript(uri, (script, file) => symbolsOf(script, file, (range) => workspace.toRange(script, range))),
    ),
  );

  connection.onCodeLens(({ textDocument: { uri } }) => [
    ...inEachScript(uri, (script, file) =>
      script.file === file
        ? withCaseLenses(
            lensesOf(script, uri, (range) => workspace.toRange(script, range)),
            script,
            workspace.read,
          )
        : [],
    ),
    ...(inDocument(uri, callLenses) ?? []),
  ]);

  connection.languages.inlayHint.on(async ({ textDocument: { uri }, range: wanted }) => {
    const namesOf = await inDocument(uri, callNames);
    const inScripts = inEachScript<InlayHint>(uri, (script, file) =>
      namedInputs(script, namesOf?.(script)).flatMap(({ name, start, end, isEvident }) => {
        const range = toFileRange(script, start, end);
        if (isEvident || range.file !== file) return [];
        const position = workspace.toRange(script, range).end;
        return { position, label: name, kind: InlayHintKind.Parameter, paddingLeft: true };
      }),
    );
    return [...inScripts, ...(inDocument(uri, callHints) ?? [])].filter(
      ({ position: { line } }) => wanted.start.line <= line && line <= wanted.end.line,
    );
  });

  connection.onRequest(INPUT_NAMES_REQUEST, async ({ uri, offset }) => {
    const namesOf = await inDocument(uri, callNames);
    const script = inEachScript(uri, (found) => [found]).find(({ host }) => host?.start === offset);
    return (script && namesOf?.(script)) ?? { keys: [], args: [] };
  });

  connection.onRequest(META_FILE_REQUEST, metaFile);

  connection.onRequest(USERS_REQUEST, ({ uri }) =>
    workspace.usersOf(URI.parse(uri).fsPath).map((user) => workspace.uriOf(user)),
  );

  connection.onRequest(SCRIPTS_REQUEST, () =>
    findScripts(workspace.folders, workspace.read, workspace.index).map((script) => ({
      ...referenceTo(script, workspace.uriOf(script.file)),
      line: firstLine(script) - 1,
      name: script.host?.uniqueName,
      sha: certainSha(script),
      functions: inferSignature(script).functions.map(({ name }) => name),
    })),
  );
}
