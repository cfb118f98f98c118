import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

const { include: _, globalSetup, ...common } = base.test;

const project = (name, include, exclude = []) => ({
  test: {
    ...common,
    name,
    include,
    exclude,
    globalSetup: 'test/postgres/server.ts',
    setupFiles: 'test/postgres/address.ts',
  },
});

/** The rules, for their SQL, and whatever races, waits or meets a lock. A whole run fails if they leave a query out. */
const DIRECT = [
  'test/{core,postgres,store}/**/*.test.ts',
  'test/hooks/{hooks,locked}.test.ts',
  'test/http/{http,sending,tokens}.test.ts',
  'test/cli/{plans,status}.test.ts',
];

/** SQLite's faults, and what is about git, files or settings. */
const SAME_ON_BOTH = [
  'test/store/sqlite*.test.ts',
  'test/core/{agents/matching,claims/resources,config/live-settings,views/privacy}.test.ts',
];

/** What depends most on the connection: locks, deadlines, many processes at once, waits and wakes. */
const SLICE = ['test/store/{concurrency,waiting}.test.ts', 'test/postgres/wakes.test.ts'];

// What can differ on PostgreSQL, once more on it.
export default defineConfig({
  test: {
    globalSetup,
    maxWorkers: common.maxWorkers,
    projects: [
      project('direct', DIRECT, SAME_ON_BOTH),
      project('pgbouncer', [...SLICE, 'test/core/mail/{answers,mail,sessions,waiting}.test.ts']),
      project('tls', SLICE),
    ],
  },
});
