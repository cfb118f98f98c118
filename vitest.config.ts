import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/{base,cli,core,docs,fuzz,git,hooks,http,mcp,setup,shell,store}/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    forceRerunTriggers: ['**/src/**'],
    env: { TZ: 'Europe/Berlin' },
    // Tests keep their state in their own world, so a worker need not load everything again for each file.
    isolate: false,
    maxWorkers: '100%',
    // Only a guard against a hang: tests start dozens of processes, on machines that may be busy.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    coverage: { include: ['src/**'] },
  },
});
