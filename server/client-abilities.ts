import type {
  ClientCapabilities,
  CompletionItem,
  DocumentSymbol,
  MarkupContent,
  MarkupKind,
  SignatureHelp,
  SymbolInformation,
} from 'vscode-languageserver';

/** LSP lets a server send the richer form of each answer only to a client that says that it takes it. */
export type Abilities = NonNullable<ClientCapabilities['textDocument']>;

/** A client that lists no formats gets Markdown, which also reads well as text. */
export function contentFor(formats: MarkupKind[] | undefined, content: MarkupContent): MarkupContent {
  if (formats?.includes('markdown') ?? true) return content;
  return { kind: 'plaintext', value: content.value.replace(/^(`{3,})\w*\n([\s\S]*?)\n\1$/gm, '$2') };
}

export function itemFor({ completion }: Abilities, item: CompletionItem): CompletionItem {
  if (typeof item.documentation !== 'object') return item;
  return { ...item, documentation: contentFor(completion?.completionItem?.documentationFormat, item.documentation) };
}

export function signatureFor({ signatureHelp }: Abilities, help: SignatureHelp): SignatureHelp {
  const { documentationFormat, parameterInformation } = signatureHelp?.signatureInformation ?? {};
  const signatures = help.signatures.map(({ label, parameters, documentation }) => ({
    label,
    documentation: typeof documentation === 'object' ? contentFor(documentationFormat, documentation) : documentation,
    parameters: parameterInformation?.labelOffsetSupport
      ? parameters
      : parameters?.map(({ label: part }) => ({ label: typeof part === 'string' ? part : label.slice(...part) })),
  }));
  return { ...help, signatures };
}

export function symbolsFor(
  { documentSymbol }: Abilities,
  uri: string,
  symbols: DocumentSymbol[],
): DocumentSymbol[] | SymbolInformation[] {
  const flatten = (level: DocumentSymbol[], containerName?: string): SymbolInformation[] =>
    level.flatMap(({ name, kind, range, children = [] }) => [
      { name, kind, location: { uri, range }, containerName },
      ...flatten(children, name),
    ]);
  return documentSymbol?.hierarchicalDocumentSymbolSupport ? symbols : flatten(symbols);
}
