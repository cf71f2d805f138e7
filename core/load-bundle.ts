// Loads bundles with the V8 code caches that the build left beside them. Compiling would otherwise take
// most of a short command's time.
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';

/**
 * Only the very program that wrote a cache may read it. V8 checks its own version alone, which releases of Node share,
 * and then crashes on a cache from another release.
 */
const NODE_BUILD = `${process.version}-${process.platform}-${process.arch}-${statSync(process.execPath).size}`;

const loaded = new Map<string, { exports: unknown; script: Script; cache: string }>();

/**
 * A request such as `./cli-main.js` names a bundle, and any other one of Node's modules. `from` is the bundle that asks.
 * The engine has a cache for each of its entries, as each runs other parts of it, and all of a cache is read.
 */
export function loadBundle(request: string, from = request): unknown {
  if (!request.startsWith('./')) return require(request);
  const known = loaded.get(request);
  if (known) return known.exports;
  const file = path.join(__dirname, request);
  const cache = path.join(__dirname, `${request === './engine.js' ? `${from}.engine` : request}.${NODE_BUILD}.cache`);
  const script = new Script(
    `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, 'utf8')}\n})`,
    {
      filename: file,
      cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
    },
  );
  const bundle = { exports: {}, script, cache };
  loaded.set(request, bundle);
  script.runInThisContext()(bundle.exports, (next: string) => loadBundle(next, request), bundle, file, __dirname);
  return bundle.exports;
}

/** For the build. Each cache then holds every function that has run so far. */
export function writeCodeCaches(): void {
  for (const { script, cache } of loaded.values()) writeFileSync(cache, script.createCachedData());
}
