import { type Bytes, sha1 } from '../../core/bytes';
import { BytesMap } from '../../core/bytes-map';
import { BAD_NAME, isFunctionName, parseShebang, withBlankShebang } from '../../core/script/shebang';
import type { Engine } from '../engine';
import { ReplyError } from '../errors';
import { tableOf } from '../lua/modules/c-api';
import { asString, LuaTable, type LuaValue, protectGlobals, type Results } from '../lua/runtime';
import { Abort, type Watchdog } from '../watchdog';
import { loadTimeMembers } from './redis-api';
import { type Registration, readRegistration } from './register-function';
import type { CompiledCode } from './run';
import { compile, createSandbox, type Sandbox } from './sandbox';
import { apiError, apiFunction } from './script-errors';

/** Redis gives a library this long to register its functions. */
const LOAD_TIMEOUT_MS = 500;
const LOAD_TIMEOUT = new Abort('ERR FUNCTION LOAD timeout');
/** Like Redis, we look at the clock only after much work, so a short library loads on the busiest machine. */
const POLLS_BEFORE_TIMEOUT = 50;

export interface LibraryFunction extends CompiledCode, Registration {
  functionName: Bytes;
  flags: Registration['flags'];
  libraryName: Bytes;
}

export const RESTORE_POLICIES = ['append', 'flush', 'replace'] as const;
type RestorePolicy = (typeof RESTORE_POLICIES)[number];

export interface Library {
  name: Bytes;
  source: Bytes;
  functions: LibraryFunction[];
}

interface Loading {
  /** By lower-case name. */
  registered: BytesMap<Registration>;
  deadline: number;
  polls: number;
}

/** The Function libraries. Library names are case-sensitive, and function names are not. */
export class Libraries {
  sandbox?: Sandbox;
  readonly byName = new BytesMap<Library>();
  /** By lower-case name. */
  readonly functions = new BytesMap<LibraryFunction>();
  private loading?: Loading;

  constructor(private readonly engine: Engine) {}

  /** Gives the library's name. If it fails, nothing has changed. */
  load(source: Bytes, replace: boolean): Bytes {
    const library = this.build(source, replace ? undefined : this.byName);
    this.install([library]);
    return library.name;
  }

  /** Loads all of the libraries, or none. */
  restore(sources: Bytes[], policy: RestorePolicy): void {
    const built = new BytesMap<Library>();
    for (const source of sources) {
      const library = this.build(source, built);
      built.set(library.name, library);
    }
    const libraries = [...built.values()];
    const known = libraries.find(({ name }) => this.byName.has(name));
    if (known && policy === 'append') throw new ReplyError(`ERR Library ${known.name} already exists`);
    this.install(libraries, policy === 'flush' ? [...this.byName.keys()] : undefined);
  }

  find(name: Bytes): LibraryFunction | undefined {
    return this.functions.get(name.toLowerCase());
  }

  delete(name: Bytes): boolean {
    for (const { functionName } of this.byName.get(name)?.functions ?? []) {
      this.functions.delete(functionName.toLowerCase());
    }
    return this.byName.delete(name);
  }

  flush(): void {
    this.sandbox = undefined;
    this.byName.clear();
    this.functions.clear();
  }

  private build(source: Bytes, taken: BytesMap<Library> | undefined): Library {
    const shebang = parseShebang(source, 'library');
    if (!shebang) throw new ReplyError('ERR Missing library metadata');
    const { name, problem } = shebang;
    if (problem || name === undefined) throw new ReplyError(`ERR ${problem}`);
    if (taken?.has(name)) throw new ReplyError(`ERR Library '${name}' already exists`);
    this.sandbox ??= createSandbox(this.engine, 'functions', this.timedWatchdog());
    const origin = { sandbox: this.sandbox, source, sha: sha1(source), libraryName: name };
    const functions = this.register(this.sandbox, source, origin.sha).map((entry) => ({ ...origin, ...entry }));
    if (functions.length === 0) throw new ReplyError('ERR No functions registered');
    return { name, source, functions };
  }

  /** Puts the libraries in the place of those named in `replaced`, unless two functions would have one name. */
  private install(libraries: Library[], replaced: Bytes[] = libraries.map(({ name }) => name)): void {
    const added = new BytesMap<LibraryFunction>();
    for (const entry of libraries.flatMap(({ functions }) => functions)) {
      const key = entry.functionName.toLowerCase();
      const owner = this.functions.get(key)?.libraryName;
      if (added.has(key) || (owner !== undefined && !replaced.includes(owner))) {
        throw new ReplyError(`ERR Function ${entry.functionName} already exists`);
      }
      added.set(key, entry);
    }
    for (const name of replaced) this.delete(name);
    for (const library of libraries) this.byName.set(library.name, library);
    for (const [key, entry] of added) this.functions.set(key, entry);
  }

  /** Runs the library's code, which sees only the load-time API. Afterwards its functions see the usual globals. */
  private register(sandbox: Sandbox, source: Bytes, sha: string): Registration[] {
    const { lua } = sandbox;
    lua.activate();
    const failure = 'ERR Error compiling function';
    const chunk = compile(sandbox, withBlankShebang(source), '@user_function', failure, this.loadTimeGlobals());
    const { observer } = this.engine;
    const registered = new BytesMap<Registration>();
    lua.setHooks({ counts: observer?.counts?.(source, sha) });
    this.loading = { registered, deadline: this.engine.cpuTime() + LOAD_TIMEOUT_MS, polls: 0 };
    try {
      const outcome = lua.run(chunk, []);
      if (outcome.kind === 'returned') return [...registered.values()];
      if (outcome.kind === 'aborted' && outcome.abort !== LOAD_TIMEOUT) this.engine.stopped = outcome.abort.reason;
      const text = outcome.kind === 'aborted' ? outcome.abort.text : describeError(outcome.error);
      throw new ReplyError(`ERR Error registering functions: ${text}`);
    } finally {
      this.loading = undefined;
      chunk.upvals[0].value = lua.globals;
    }
  }

  private loadTimeGlobals(): LuaTable {
    const api = tableOf({
      register_function: apiFunction(this.engine, (args) => this.registerFunction(args)),
      ...loadTimeMembers(this.engine),
    });
    const globals = tableOf({ redis: api });
    if (this.engine.dialect.serverAlias) globals.set('server', api);
    protectGlobals(api);
    protectGlobals(globals);
    return globals;
  }

  private registerFunction(args: LuaValue[]): Results {
    if (!this.loading) throw apiError('redis.register_function can only be called on FUNCTION LOAD command');
    const entry = readRegistration(args);
    const key = entry.functionName.toLowerCase();
    if (!isFunctionName(key)) throw apiError(BAD_NAME);
    if (this.loading.registered.has(key)) throw apiError('Function already exists in the library');
    this.loading.registered.set(key, entry);
    return [];
  }

  private timedWatchdog(): Watchdog {
    const { watchdog } = this.engine;
    return {
      reserve: (bytes: number): void => watchdog.reserve(bytes),
      poll: (): void => {
        const { loading } = this;
        if (loading && ++loading.polls > POLLS_BEFORE_TIMEOUT && this.engine.cpuTime() > loading.deadline) {
          throw LOAD_TIMEOUT;
        }
        watchdog.poll();
      },
    };
  }
}

function describeError(error: LuaValue): Bytes {
  if (error instanceof LuaTable) return asString(error.get('err')) ?? 'ERR unknown error';
  return `ERR ${asString(error)}`;
}
