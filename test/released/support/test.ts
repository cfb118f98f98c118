import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test as base, inject } from 'vitest';
import { World } from '../../support/world.js';
import { CHECKOUT } from './releases.js';

/** A world with one installed copy of the package, which all its servers and commands run. */
class Machine extends World {
  package = join(this.root, 'lib', 'node_modules', 'mcp-agent-messaging');
  command = [process.execPath, join(this.package, 'dist', 'index.js')];

  /** Replaces the package where it stands, as npm does. Processes that are running go on. */
  install(folder) {
    rmSync(this.package, { recursive: true, force: true });
    for (const part of ['dist', 'package.json'])
      cpSync(join(folder, part), join(this.package, part), { recursive: true });
    symlinkSync(join(folder, 'node_modules'), join(this.package, 'node_modules'));
  }

  upgrade() {
    this.install(CHECKOUT);
  }

  server(options) {
    return super.server({ command: this.command, ...options });
  }

  start(args, options) {
    return super.start(args, { command: this.command, ...options });
  }

  async json(...args) {
    return JSON.parse(await this.cli([...args, '--json']));
  }
}

export const onEachStore = (releases) =>
  releases.flatMap((release) => ['SQLite', 'PostgreSQL'].map((store) => ({ ...release, store })));

export async function stop({ child, done }) {
  child.kill('SIGTERM');
  await done;
}

export const test = base.extend({
  /** Makes a machine that has the build in `folder` installed. */
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern
  machine: async ({}, use) => {
    const made = [];
    await use((folder, store = 'SQLite') => {
      const world = new Machine();
      made.push(world);
      world.install(folder);
      if (store === 'PostgreSQL') world.usePostgres(inject('postgres'));
      return world;
    });
    await Promise.all(made.map((world) => world.end()));
  },
});

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

/** Runs Claude Code's hook command for one session, and returns its output. */
export async function claudeHook(world, event, fields = {}, options = {}) {
  const input = JSON.stringify({ hook_event_name: event, session_id: 'hooked', cwd: world.project, ...fields });
  return JSON.parse((await world.cli(['hook', 'claude'], { input, ...options })) || '{}');
}
