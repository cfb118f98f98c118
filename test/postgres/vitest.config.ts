import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

// The behaviour suite once more, on PostgreSQL. The tests of setup and of git use no store.
export default defineConfig({
  test: {
    ...base.test,
    include: ['test/*.test.ts', 'test/postgres/*.test.ts'],
    exclude: ['test/setup*.test.ts', 'test/git-overlaps.test.ts'],
    globalSetup: ['test/support/build.ts', 'test/postgres/server.ts'],
  },
});
