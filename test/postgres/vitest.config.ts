import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

const { include, globalSetup, ...common } = base.test;

const project = (name, files) => ({
  test: {
    ...common,
    name,
    include: files,
    exclude: ['test/store/sqlite*.test.ts', 'test/setup/**', 'test/git/**', 'test/shell/**'],
    globalSetup: 'test/postgres/server.ts',
    setupFiles: 'test/postgres/address.ts',
  },
});

/** What depends most on the connection: locks, deadlines, many processes at once, waits and wakes. */
const SLICE = ['test/store/{concurrency,waiting}.test.ts', 'test/postgres/wakes.test.ts'];

// The behaviour suite once more, on PostgreSQL. Left out: the faults of SQLite, and the tests of client configuration and git.
export default defineConfig({
  test: {
    globalSetup,
    maxWorkers: common.maxWorkers,
    projects: [
      project('direct', [...include, 'test/postgres/*.test.ts']),
      project('pgbouncer', [...SLICE, 'test/core/mail/{answers,mail,sessions,waiting}.test.ts']),
      project('tls', SLICE),
    ],
  },
});
