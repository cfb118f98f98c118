import { defineConfig } from 'vitest/config';

const common = {
  // A test mostly waits for its page, so a second one runs meanwhile.
  maxWorkers: 2,
  isolate: false,
  // Only guards against a hang.
  testTimeout: 180_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 30_000 } },
};

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    projects: [
      { test: { ...common, name: 'sqlite', include: ['test/browser/*.test.ts'] } },
      {
        test: {
          ...common,
          // Those that change the store, or show what it holds of agents.
          name: 'postgres',
          include: ['test/browser/{steering,needs,plans}.test.ts'],
          globalSetup: 'test/postgres/server.ts',
          setupFiles: 'test/postgres/address.ts',
        },
      },
    ],
  },
});
