import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

/** The tests of what Lua means, and of its limits. They run again with each tier forced: see engine/lua/jit/tier.ts. */
const LUA_TESTS = ['test/engine/{recordings,targets}.test.ts', 'test/engine/{lua,scripting}/**/*.test.ts'];
const RUNAWAY_TESTS = ['test/{runner,cli}/runaways.test.ts'];

function project(name: string, include: string[], tier?: string): TestProjectInlineConfiguration {
  return {
    test: {
      name,
      include,
      // A debugger always has the interpreter.
      exclude: tier ? ['test/engine/lua/inspect.test.ts'] : [],
      env: tier ? { REDIS_LUA_TIER: tier } : {},
      setupFiles: 'test/support/seed.ts',
      testTimeout: 60_000,
      hookTimeout: 120_000,
    },
  };
}

export default defineConfig({
  test: {
    globalSetup: ['test/support/build.ts', 'test/vscode/run-folder.ts'],
    projects: [
      project('all', ['test/**/*.test.ts']),
      ...['interpreter', 'compiler', 'loops'].map((tier) => project(tier, [...LUA_TESTS, ...RUNAWAY_TESTS], tier)),
    ],
  },
});
