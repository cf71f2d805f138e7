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

const loaded = new Map<string, { exports: unknown }>();

/** A request such as `./cli-main.js` names a bundle, and any other one of Node's modules. */
export function loadBundle(request: string): unknown {
  if (!request.startsWith('./')) return require(request);
  const known = loaded.get(request);
  if (known) return known.exports;
  const file = path.join(__dirname, request);
  const cache = `${file}.${NODE_BUILD}.cache`;
  const script = new Script(
    `(function (exports, require, module, __filename, __dirname) {${readFileSync(file, 'utf8')}\n})`,
    {
      filename: file,
      cachedData: existsSync(cache) ? readFileSync(cache) : undefined,
    },
  );
  // At exit, so that the cache holds every function that ran.
  if (process.env.REDIS_LUA_WRITE_CODE_CACHE)
    process.once('exit', () => writeFileSync(cache, script.createCachedData()));
  const bundle = { exports: {} };
  loaded.set(request, bundle);
  script.runInThisContext()(bundle.exports, loadBundle, bundle, file, __dirname);
  return bundle.exports;
}
