// Builds each release that is not in the cache yet, and starts one PostgreSQL for all tests.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPostgres } from '../../support/postgres.js';
import { CHECKOUT, RELEASES } from './releases.js';

// `npm run` tells its children where this package is, which would send their installs here.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/i.test(name)),
);
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

function requireCommit({ commit, name }) {
  try {
    run(CHECKOUT, 'git', 'cat-file', '-e', `${commit}^{commit}`);
  } catch {
    throw new Error(
      `The released commit ${name} is not in this checkout, so it cannot be built. ` +
        'In a shallow clone run `git fetch --unshallow`; otherwise use a clone with the whole history.',
    );
  }
}

function build({ commit, name, folder }) {
  console.log(`Building the release ${name}, once`);
  // Not in the cache itself: esbuild ignores a tsconfig.json below node_modules, and would build another program.
  const source = mkdtempSync(join(tmpdir(), 'agent-messaging-release-'));
  const partial = `${folder}.${process.pid}`;
  try {
    run(CHECKOUT, 'git', 'archive', '--output', join(source, 'source.tar'), commit);
    run(source, 'tar', '-xf', 'source.tar');
    rmSync(join(source, 'source.tar'));
    run(source, 'npm', 'ci', '--include=dev', '--ignore-scripts=false');
    run(source, 'npm', 'prune', '--omit=dev', '--ignore-scripts');
    // An interrupted run must not leave a folder that looks finished.
    cpSync(source, partial, { recursive: true, verbatimSymlinks: true });
    if (!existsSync(folder)) renameSync(partial, folder);
  } finally {
    for (const each of [source, partial]) rmSync(each, { recursive: true, force: true });
  }
}

export function buildReleases() {
  for (const release of RELEASES.filter(({ folder }) => !existsSync(folder))) {
    requireCommit(release);
    build(release);
  }
}

export async function setup(project) {
  buildReleases();
  const server = await startPostgres();
  project.provide('postgres', server.url);
  return () => server.remove();
}
