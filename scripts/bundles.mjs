// Decides which bundles dist/ has, and which source files each one starts from.
import path from 'node:path';
import { build } from 'esbuild';

/** What Node or VS Code starts by name: each process and worker. */
const PROGRAMS = {
  cli: 'cli/launch.ts',
  'cli-main': 'cli/main.ts',
  'cli-lint-worker': 'cli/lint-worker.ts',
  extension: 'client/extension.ts',
  server: 'server/main.ts',
  'case-worker': 'runner/cases/worker.ts',
  'debug-adapter': 'debugger/main.ts',
  'debug-worker': 'debugger/worker.ts',
  'serve-worker': 'listener/worker.ts',
  thread: 'runner/thread/launch.ts',
  worker: 'runner/embedded/worker.ts',
};

/** Large libraries that few scripts need. Each is a bundle of its own, which is read when it is required. */
const RARE_LIBRARIES = ['re2js'];

/** The name in dist/ of the bundle that starts from a source file. */
export function bundleName(file) {
  return (
    Object.keys(PROGRAMS).find((name) => PROGRAMS[name] === file) ?? file.replace(/\.ts$/, '').replaceAll('/', '-')
  );
}

/**
 * The programs and the target of each `import('./x')`, so that a command parses only the code that it runs. They are
 * parted by whether they need the engine, which is too large to copy into each.
 */
export async function findEntries(root) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: Object.values(PROGRAMS),
    outdir: 'dist',
    write: false,
    bundle: true,
    splitting: true,
    format: 'esm',
    packages: 'external',
    loader: { '.json': 'empty' },
    metafile: true,
    logLevel: 'error',
  });
  const needsEngine = (entry) => {
    const files = new Set([entry]);
    for (const file of files) {
      for (const { path: imported, kind } of metafile.inputs[file]?.imports ?? []) {
        if (kind !== 'dynamic-import') files.add(imported);
      }
    }
    return [...files].some((file) => file.startsWith('fengari'));
  };
  const entries = Object.values(metafile.outputs).flatMap(({ entryPoint }) => entryPoint ?? []);
  const others = entries.filter((entry) => !needsEngine(entry));
  return { withEngine: entries.filter(needsEngine), others: [...others, ...RARE_LIBRARIES] };
}

/** Leaves each `import('./x')` as a request for the bundle of x, and the same for a rare library. */
export function lazyBundles(root) {
  return {
    name: 'lazy-bundles',
    setup(bundler) {
      bundler.onResolve({ filter: new RegExp(`^(${RARE_LIBRARIES.join('|')})$`) }, ({ kind, path: name }) =>
        kind === 'entry-point' ? undefined : { path: `./${name}.js`, external: true },
      );
      bundler.onResolve({ filter: /^\./ }, ({ kind, path: request, resolveDir }) => {
        if (kind !== 'dynamic-import' || resolveDir.includes('node_modules')) return undefined;
        const source = path.relative(root, path.resolve(resolveDir, request)).split(path.sep).join('/');
        return { path: `./${bundleName(`${source}.ts`)}.js`, external: true };
      });
    },
  };
}
