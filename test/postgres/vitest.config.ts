import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

// The behaviour suite once more, on PostgreSQL. Left out: the faults of SQLite, and the tests of client configuration and git.
export default defineConfig({
  test: {
    ...base.test,
    include: [...base.test.include, 'test/postgres/*.test.ts'],
    exclude: ['test/store/sqlite*.test.ts', 'test/setup/**', 'test/git/**'],
    globalSetup: ['test/support/build.ts', 'test/postgres/server.ts'],
  },
});
