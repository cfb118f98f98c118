import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.js';

export default defineConfig({
  test: {
    ...base.test,
    include: ['test/released/*.test.ts'],
    globalSetup: ['test/support/build.ts', 'test/released/support/prepare.ts'],
  },
});
