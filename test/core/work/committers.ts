// Hans and Friedrich, each with a change in cart.ts, in a repository that can commit.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { CHECK, LOG, shop } from '../../support/scenes.js';
import { textOf } from '../../support/work.js';

export async function committers(live, makeRepository = undefined, changes = [CHECK, LOG]) {
  const { world } = live;
  const { hans, friedrich } = await shop(live, makeRepository);
  const git = (...args) => world.git(world.project, ...args);
  git('config', 'user.name', 'test');
  git('config', 'user.email', 'test@example.invalid');
  for (const [at, [file, old, text]] of changes.entries())
    await [hans, friedrich][at].edit(file, textOf(world, file).replace(old, text));
  const env = { TMPDIR: world.folder('temporary') };
  const start = (name, options = {}) =>
    world.start(['commit', '--agent', name, '-m', `By ${name}`], { env, ...options });
  return {
    hans,
    friedrich,
    git,
    start,
    commit: (name, options = {}) => start(name, options).done,
    hook: (name, script) =>
      writeFileSync(`${world.project}/.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
    /** All that a refusal has to leave as it was. */
    state: () => ({
      refs: git('for-each-ref'),
      index: git('ls-files', '--stage'),
      status: git('--no-optional-locks', 'status', '--porcelain'),
      cart: readFileSync(`${world.project}/cart.ts`, 'utf8'),
    }),
  };
}

export const COMMITTED = { code: 0, stdout: expect.stringMatching(/^Committed: [0-9a-f]{40}\n/) };
