import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/windows/*.test.ts'], testTimeout: 600_000 },
});
