// Starts tree-sitter, and loads each grammar when a file first needs it.
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { createContext, runInContext } from 'node:vm';
import type * as TreeSitter from 'web-tree-sitter';
import { bundlePath } from '../../bundle-path';
import { cached } from '../../cached';

/** Node has this global, but only the types for browsers declare it. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object, imports: object) => object;
};

let library: typeof TreeSitter | undefined;
const parsers = new Map<string, TreeSitter.Parser>();

/** The build copies the library and the grammars there. */
function fileOfParser(name: string): string {
  return path.join(path.dirname(bundlePath('cli')), 'parsers', name);
}

/**
 * `Parser.init` returns a promise, but all our callers are synchronous. So it runs in a context with a promise queue
 * of its own, which Node empties before `runInContext` returns.
 */
function startLibrary(): typeof TreeSitter {
  const module = { exports: {} as typeof TreeSitter };
  const compiled = new WebAssembly.Module(readFileSync(fileOfParser('web-tree-sitter.wasm')));
  const options = {
    instantiateWasm: (imports: object, done: (...result: unknown[]) => void): void =>
      done(new WebAssembly.Instance(compiled, imports), compiled),
  };
  const globals = { module, options, WebAssembly, TextDecoder, console, performance };
  const code = readFileSync(fileOfParser('web-tree-sitter.cjs'), 'utf8');
  runInContext(
    `(function (module) {${code}\n})(module); module.exports.Parser.init(options);`,
    createContext(globals, { microtaskMode: 'afterEvaluate' }),
  );
  return module.exports;
}

export function treeSitter(): typeof TreeSitter {
  library ??= startLibrary();
  return library;
}

export function parserFor(grammar: string): TreeSitter.Parser {
  return cached(parsers, grammar, () => {
    const { Parser, Language } = treeSitter();
    const compiled = new WebAssembly.Module(readFileSync(fileOfParser(`tree-sitter-${grammar}.wasm`)));
    return new Parser().setLanguage(Language.loadSync(compiled));
  });
}
