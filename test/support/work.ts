// Agents that edit files and run commands for real, with the hooks that a client would run around each.
import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { PROGRAM } from './world.js';

const refusalIn = ({ json }) => json.hookSpecificOutput?.permissionDecisionReason;

export function shell(world, command, cwd = world.project) {
  const preamble = `agent-messaging() { '${process.execPath}' '${PROGRAM}' "$@"; }; git() { command git -c user.name=test -c user.email=test@example.invalid "$@"; }`;
  return spawnSync('bash', ['-c', `${preamble}\n${command}`], { cwd, env: world.env, encoding: 'utf8' });
}

/** A Claude Code session. Each action gives `denial` if it was stopped, and else `told`: all that the hooks said around it. */
export async function worker(sim, options = {}) {
  const { world } = sim;
  const session = await sim.startSession('claude', options);
  async function around(tool_name, tool_input, act) {
    const before = await session.hook('PreToolUse', { tool_name, tool_input });
    if (refusalIn(before)) return { denial: refusalIn(before) };
    act();
    return { told: before.context + (await session.hook('PostToolBatch')).context };
  }
  return Object.assign(session, {
    edit: (file_path, content) =>
      around('Write', { file_path }, () => {
        const file = resolve(session.cwd, file_path);
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, content);
      }),
    run: (command) => around('Bash', { command }, () => shell(world, command, session.cwd)),
    /** Runs a script that no parser can see into. */
    script(text) {
      writeFileSync(
        `${world.root}/script`,
        `git() { command git -c user.name=test -c user.email=test@example.invalid "$@"; }\n${text}`,
      );
      return this.run(`bash ${world.root}/script`);
    },
    news: async () => (await session.hook('PostToolBatch')).context,
  });
}

/** Hans and Friedrich in one checkout, where Hans has changed a.ts and made new.ts. */
export async function sharedCheckout(sim) {
  const { world } = sim;
  for (const name of ['a.ts', 'b.ts']) writeFileSync(`${world.project}/${name}`, 'committed\n');
  writeFileSync(`${world.project}/.gitignore`, '*.log\n');
  world.repository();
  const [hans, friedrich] = [await worker(sim), await worker(sim)];
  await hans.edit('a.ts', 'by Hans\n');
  await hans.edit('new.ts', 'new by Hans\n');
  return { hans, friedrich };
}

export function writeConfig(world, settings) {
  mkdirSync(world.store, { recursive: true, mode: 0o700 });
  writeFileSync(`${world.store}/config.json`, JSON.stringify(settings));
}
