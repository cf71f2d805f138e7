import { defineConfig, type TestProjectInlineConfiguration, type TestUserConfig } from 'vitest/config';

/** The tests of what Lua means, and of its limits. They run again with each tier forced: see engine/lua/jit/tier.ts. */
const LUA_TESTS = ['test/engine/{recordings,targets}.test.ts', 'test/engine/{lua,scripting}/**/*.test.ts'];
const RUNAWAY_TESTS = ['test/{runner,cli}/runaways.test.ts'];

function project(name: string, options: TestUserConfig): TestProjectInlineConfiguration {
  return { test: { name, setupFiles: 'test/support/seed.ts', testTimeout: 60_000, hookTimeout: 120_000, ...options } };
}

export default defineConfig({
  test: {
    globalSetup: ['test/support/build.ts', 'test/vscode/run-folder.ts'],
    projects: [
      project('all', { include: ['test/**/*.test.ts'], exclude: ['test/vscode/**'] }),
      ...['interpreter', 'compiler', 'loops'].map((tier) =>
        project(tier, {
          include: [...LUA_TESTS, ...RUNAWAY_TESTS],
          // A debugger always has the interpreter.
          exclude: ['test/engine/lua/inspect.test.ts'],
          env: { REDIS_LUA_TIER: tier },
        }),
      ),
      // Each file opens a VS Code of its own, which needs much of a small machine. So they run last, one by one.
      project('vscode', { include: ['test/vscode/*.test.ts'], fileParallelism: false, sequence: { groupOrder: 1 } }),
    ],
  },
});
