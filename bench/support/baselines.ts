import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import type { TestAgent, World } from '../../test/support/world.js';

/** Bundles a baseline as the product is bundled, and gives the command that starts it. */
export function baseline(world: World, name: 'floor' | 'whole-file'): string[] {
  const outfile = join(world.root, `${name}.cjs`);
  buildSync({
    entryPoints: [fileURLToPath(new URL(`../baselines/${name}.ts`, import.meta.url))],
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node20',
    minify: true,
  });
  return [process.execPath, outfile];
}

export function wholeFile(world: World, kept: number): Promise<TestAgent> {
  return world.server({ command: [...baseline(world, 'whole-file'), String(kept)] });
}
