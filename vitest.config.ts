import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/{base,cli,core,docs,fuzz,git,hooks,http,journal,mcp,setup,shell,store}/**/*.test.ts'],
    globalSetup: 'test/support/build.ts',
    forceRerunTriggers: ['**/src/**'],
    env: { TZ: 'Europe/Berlin' },
    // Tests keep their state in their own world, so a worker need not load everything again for each file.
    isolate: false,
    // One more than the cores, for the time that tests wait. Many more would make hooks miss their deadline.
    maxWorkers: availableParallelism() + 1,
    // Only a guard against a hang: tests start dozens of processes, on machines that may be busy.
    testTimeout: 180_000,
    hookTimeout: 60_000,
    coverage: { include: ['src/**'] },
  },
});
