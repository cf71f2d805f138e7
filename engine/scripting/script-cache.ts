import { type Bytes, sha1 } from '../../core/bytes';
import { BytesMap } from '../../core/bytes-map';
import type { Dialect } from '../../core/dialect/dialect';
import type { Shebang } from '../../core/script/shebang';
import { parseShebang, withBlankShebang } from '../../core/script/shebang';
import type { Engine } from '../engine';
import { ReplyError } from '../errors';
import type { CompiledCode } from './run';
import { compile, createSandbox, type Sandbox } from './sandbox';

/** Redis keeps this many of the scripts that came by EVAL. Those of SCRIPT LOAD stay until a flush. */
const MAX_EVAL_SCRIPTS = 500;

const COMPILE_FAILURE = 'ERR Error compiling script (new function)';

interface CachedScript extends CompiledCode {
  lastUse: number;
}

function shebangOf(source: Bytes, { shebangs, namedScriptEngines }: Dialect): Shebang | undefined {
  if (!shebangs) return undefined;
  const name = namedScriptEngines ? /^#!([^\s"'\0]*)\s/.exec(source)?.[1] : undefined;
  if (name === undefined) return parseShebang(source, 'script');
  const shebang = parseShebang(source.replace(`#!${name}`, '#!lua'), 'script') as Shebang;
  return name.toLowerCase() === 'lua' ? shebang : { problem: `Could not find scripting engine '${name}'`, ...shebang };
}

/** The compiled scripts of EVAL and SCRIPT LOAD. */
export class ScriptCache {
  sandbox?: Sandbox;
  /** For INFO's `evicted_scripts`. */
  evictions = 0;
  readonly bySha = new Map<string, CachedScript>();
  /** Lets EVAL find a known script without computing its SHA1. */
  private readonly bySource = new BytesMap<CachedScript>();
  private readonly evictable = new Set<CachedScript>();
  private uses = 0;

  constructor(private readonly engine: Engine) {}

  /** Finds a script or compiles it. Whichever command brings it first decides whether it may be evicted. */
  add(source: Bytes, by: 'eval' | 'load'): CachedScript {
    const known = this.bySource.get(source);
    if (known) return known;
    const script = this.compile(source, sha1(source), by);
    this.bySource.set(source, script);
    return script;
  }

  touch(script: CachedScript): void {
    script.lastUse = ++this.uses;
  }

  /** The Lua state goes too, and with it cjson's settings. */
  flush(): void {
    this.sandbox = undefined;
    this.bySha.clear();
    this.bySource.clear();
    this.evictable.clear();
  }

  private compile(source: Bytes, sha: string, by: 'eval' | 'load'): CachedScript {
    const { dialect } = this.engine;
    const shebang = shebangOf(source, dialect);
    if (shebang?.problem) throw new ReplyError(`ERR ${shebang.problem}`);
    this.sandbox ??= createSandbox(this.engine, 'eval', this.engine.watchdog);
    const { sandbox } = this;
    const code = shebang ? withBlankShebang(source) : source;
    // Only for its errors: the code that runs is the script's own, so that its offsets are right.
    if (dialect.wrapsScripts) compile(sandbox, `function f() ${source}\nend`, '@user_script', COMPILE_FAILURE);
    const callee = compile(sandbox, code, '@user_script', COMPILE_FAILURE);
    const script = {
      sandbox,
      callee,
      source,
      sha,
      functionName: undefined,
      flags: shebang?.flags,
      lastUse: ++this.uses,
    };
    if (by === 'eval' && dialect.evictsScripts) {
      if (this.evictable.size === MAX_EVAL_SCRIPTS) this.evictLeastRecent();
      this.evictable.add(script);
    }
    this.bySha.set(sha, script);
    return script;
  }

  private evictLeastRecent(): void {
    const oldest = [...this.evictable].reduce((a, b) => (a.lastUse < b.lastUse ? a : b));
    this.evictable.delete(oldest);
    this.bySha.delete(oldest.sha);
    this.bySource.delete(oldest.source);
    this.evictions++;
  }
}
