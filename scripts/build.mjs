// Bundles each process and worker into dist/.
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { bundleName, findEntries, lazyBundles } from './bundles.mjs';
import { writeCodeCaches } from './code-cache.mjs';
import { licenseText } from './licenses.mjs';

const root = path.join(import.meta.dirname, '..');
const writeDist = (name, text) => writeFileSync(path.join(root, 'dist', name), text);

/**
 * The catalog's tables stay JSON files, which all bundles share. V8 also reads JSON much faster than JavaScript.
 * Each is read at its first use.
 */
const sharedTables = {
  name: 'shared-tables',
  setup(bundler) {
    bundler.onLoad({ filter: /generated[\\/][\w-]+\.json$/ }, ({ path: file }) => {
      const name = `table-${path.basename(file)}`;
      writeDist(name, JSON.stringify(JSON.parse(readFileSync(file, 'utf8'))));
      const read = `JSON.parse(require('node:fs').readFileSync(__dirname + '/${name}', 'utf8'))`;
      return {
        contents: `let table; module.exports = { __esModule: true, get default() { return table ??= ${read}; } };`,
      };
    });
  },
};

/** One bundle, engine.js, holds every entry that needs the engine. It runs an entry only when asked for it. */
function engineBundle(entries) {
  const fields = entries.map((file) => `'${bundleName(file)}': () => require('./${file}')`);
  return {
    name: 'engine-bundle',
    setup(bundler) {
      bundler.onResolve({ filter: /^engine-bundle$/ }, () => ({ path: 'engine', namespace: 'generated' }));
      bundler.onLoad({ filter: /./, namespace: 'generated' }, () => ({
        contents: `module.exports = { ${fields.join(', ')} };`,
        resolveDir: root,
      }));
    },
  };
}

/** tree-sitter and its grammars, which are loaded from dist/parsers when a host file needs them. */
const PARSER_FILES = [
  'web-tree-sitter/web-tree-sitter.cjs',
  'web-tree-sitter/web-tree-sitter.wasm',
  ...'c-sharp cpp go java javascript php python ruby rust tsx typescript'
    .split(' ')
    .map((name) => `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
  ...['kotlin', 'lua'].map((name) => `@tree-sitter-grammars/tree-sitter-${name}/tree-sitter-${name}.wasm`),
  ...['elixir', 'scala'].map((name) => `tree-sitter-${name}/tree-sitter-${name}.wasm`),
].map((file) => path.join('node_modules', file));

const { withEngine, others } = await findEntries(root);
rmSync(path.join(root, 'dist'), { recursive: true, force: true });
mkdirSync(path.join(root, 'dist'));
const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { engine: 'engine-bundle', ...Object.fromEntries(others.map((file) => [bundleName(file), file])) },
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  target: 'node20.12',
  mainFields: ['module', 'main'],
  external: ['vscode'],
  // Otherwise esbuild makes a pattern with `\p` anew at each use, as some builds of Node lack Unicode's tables.
  supported: { 'dynamic-import': false, 'regexp-unicode-property-escapes': true },
  minify: !process.env.REDIS_LUA_READABLE,
  sourcemap: true,
  sourcesContent: false,
  logLevel: 'warning',
  metafile: true,
  plugins: [lazyBundles(root), sharedTables, engineBundle(withEngine)],
});
for (const name of withEngine.map(bundleName)) {
  writeDist(`${name}.js`, `module.exports = require('./engine.js')['${name}']();\n`);
}
mkdirSync(path.join(root, 'dist/parsers'));
for (const file of PARSER_FILES)
  copyFileSync(path.join(root, file), path.join(root, 'dist/parsers', path.basename(file)));
const bundledFiles = [...Object.keys(metafile.inputs), ...PARSER_FILES].map((input) =>
  path.resolve(root, input).split(path.sep).join('/'),
);
writeDist('licenses.txt', licenseText(bundledFiles));
await writeCodeCaches(root);
