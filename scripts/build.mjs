// Bundles each process and worker into dist/.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { writeCodeCaches } from './code-cache.mjs';
import { licenseText } from './licenses.mjs';

const root = path.join(import.meta.dirname, '..');
const entries = new Map(
  Object.entries({
    cli: 'cli/launch.ts',
    'cli-main': 'cli/main.ts',
    extension: 'client/extension.ts',
    server: 'server/main.ts',
    'case-worker': 'runner/cases/worker.ts',
    'debug-adapter': 'debugger/main.ts',
    'debug-worker': 'debugger/worker.ts',
    'serve-worker': 'listener/worker.ts',
    thread: 'runner/embedded/launch-thread.ts',
    worker: 'runner/embedded/worker.ts',
  }),
);

/**
 * Makes the target of each `import('./x')` a bundle of its own, so that a command parses only the code that it
 * runs. Bundles share no module state, and no class identity.
 */
const lazyBundles = {
  name: 'lazy-bundles',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ kind, path: request, resolveDir }) => {
      if (kind !== 'dynamic-import' || resolveDir.includes('node_modules')) return undefined;
      const source = path.relative(root, path.resolve(resolveDir, request)).split(path.sep).join('/');
      const name = [...entries].find(([, file]) => file === `${source}.ts`)?.[0] ?? source.replaceAll('/', '-');
      entries.set(name, `${source}.ts`);
      return { path: `./${name}.js`, external: true };
    });
  },
};

/** V8 reads JSON text much faster than the same data as JavaScript, and every start reads the catalog. */
const catalogAsText = {
  name: 'catalog-as-text',
  setup(bundler) {
    bundler.onLoad({ filter: /generated[\\/][\w-]+\.json$/ }, ({ path: file }) => ({
      contents: `export default /* @__PURE__ */ JSON.parse(${JSON.stringify(readFileSync(file, 'utf8'))});`,
    }));
  },
};

rmSync(path.join(root, 'dist'), { recursive: true, force: true });
const bundledFiles = [];
// The loop also visits the entries that the plugin adds.
for (const [name, file] of entries) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [file],
    outfile: `dist/${name}.js`,
    bundle: true,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    external: ['vscode'],
    supported: { 'dynamic-import': false },
    minify: !process.env.REDIS_LUA_READABLE,
    sourcemap: true,
    logLevel: 'warning',
    metafile: true,
    plugins: [lazyBundles, catalogAsText],
  });
  bundledFiles.push(
    ...Object.keys(metafile.inputs).map((input) => path.resolve(root, input).split(path.sep).join('/')),
  );
}
writeFileSync(path.join(root, 'dist/licenses.txt'), licenseText(bundledFiles));
writeCodeCaches(root);
