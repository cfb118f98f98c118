import { defineConfig } from 'vitest/config';

const common = {
  fileParallelism: false,
  // Only guards against a hang.
  testTimeout: 180_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 30_000 } },
};

export default defineConfig({
  test: {
    globalSetup: 'test/support/build.ts',
    fileParallelism: false,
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
