// Real formatters and commit hooks, set up in a project as their own guides say.
import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { fileURLToPath } from 'node:url';
import { opaque } from './work.js';

const BINARIES = fileURLToPath(new URL('../../node_modules/.bin', import.meta.url));

/** Puts prettier, lint-staged and husky on the world's PATH. */
export function addTools(world) {
  world.env.PATH = `${BINARIES}${delimiter}${world.env.PATH}`;
}

/** Each writes its configuration, and returns the command that installs it. `tasks` are run on the staged TypeScript files. */
const RUNNERS = {
  'lint-staged'(project, tasks) {
    writeFileSync(`${project}/.lintstagedrc.json`, JSON.stringify({ '*.ts': tasks }));
    mkdirSync(`${project}/.husky`);
    writeFileSync(`${project}/.husky/pre-commit`, 'lint-staged\n');
    return ['husky'];
  },
  'pre-commit'(project, tasks) {
    const hooks = tasks.map((entry, at) => ({ id: `t${at}`, name: entry, entry, language: 'system', files: '\\.ts$' }));
    writeFileSync(`${project}/.pre-commit-config.yaml`, JSON.stringify({ repos: [{ repo: 'local', hooks }] }));
    return ['pre-commit', 'install'];
  },
};

export const HOOK_RUNNERS = Object.keys(RUNNERS);

/** Makes the world's project a repository, with all its files committed, whose commits run `tasks`. */
export function repositoryWithHooks(world, runner, tasks = ['prettier --write']) {
  addTools(world);
  const [program, ...args] = RUNNERS[runner](world.project, tasks);
  world.repository();
  // lint-staged's backup is a commit.
  world.git(world.project, 'config', 'user.name', 'test');
  world.git(world.project, 'config', 'user.email', 'test@example.invalid');
  execFileSync(program, args, { cwd: world.project, env: world.env });
}

/** A task that holds a commit in the middle of its hook, from when the file `reached` exists until `open` is called. */
export function gate(world) {
  const [reached, opened] = [`${world.root}/reached`, `${world.root}/opened`];
  return {
    task: opaque(world, `touch ${reached}; while [ -e ${reached} ] && [ ! -e ${opened} ]; do sleep 0.02; done`),
    reached,
    open: () => writeFileSync(opened, ''),
  };
}
