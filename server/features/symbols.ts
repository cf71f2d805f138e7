import type { Node } from 'luaparse';
import { type DocumentSymbol, type Range, SymbolKind } from 'vscode-languageserver';
import { toText } from '../../core/bytes';
import { childrenOf, isCall, leftChain } from '../../core/lua/syntax-tree';
import { findRegistrations } from '../../core/script/registrations';
import type { FileRange, Script } from '../../core/script/script';
import { codeTokens } from '../../core/script/tokens';
import { analyzedScript, isStandIn, rangeIn } from '../editing/analyzed-script';

/** The functions and locals that a script declares in one of its files. */
export function symbolsOf(script: Script, file: string, toRange: (range: FileRange) => Range): DocumentSymbol[] {
  const analyzed = analyzedScript(script);
  if (!analyzed) return [];
  const { bytes } = analyzed.script;
  const registered = new Map(findRegistrations(codeTokens(bytes)).map(({ offset, name }) => [offset, name]));

  const symbol = (name: string, kind: SymbolKind, whole: Node, label: Node, inside: Node[]): DocumentSymbol[] => {
    const children = inside.flatMap(collect);
    const [range, selection] = [rangeIn(analyzed, whole), rangeIn(analyzed, label)];
    if (range.file !== file || selection.file !== file || isStandIn(analyzed, label) || name.trim() === '')
      return children;
    // Editors refuse a symbol whose name is outside its range, as an include within a statement would make it.
    const around = { file, start: Math.min(range.start, selection.start), end: Math.max(range.end, selection.end) };
    return [{ name, kind, range: toRange(around), selectionRange: toRange(selection), children }];
  };

  function collect(node: Node): DocumentSymbol[] {
    if (node.type === 'FunctionDeclaration' && node.identifier) {
      return symbol(
        toText(bytes.slice(...node.identifier.range)),
        SymbolKind.Function,
        node,
        node.identifier,
        node.body,
      );
    }
    if (node.type === 'LocalStatement') {
      return node.variables.flatMap((name, at) => {
        const kind = node.init[at]?.type === 'FunctionDeclaration' ? SymbolKind.Function : SymbolKind.Variable;
        return symbol(name.name, kind, node.variables.length > 1 ? name : node, name, node.init.slice(at, at + 1));
      });
    }
    const name = isCall(node) ? registered.get(node.range[0]) : undefined;
    if (isCall(node) && name) return symbol(toText(name), SymbolKind.Method, node, node.base, childrenOf(node));
    if (node.type !== 'BinaryExpression' && node.type !== 'LogicalExpression') return childrenOf(node).flatMap(collect);
    const links = leftChain(node);
    return [links[0].left, ...links.map(({ right }) => right)].flatMap(collect);
  }

  return collect(analyzed.analysis.chunk);
}
