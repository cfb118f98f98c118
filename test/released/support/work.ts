// A room as people really leave it, made only through a build's tools, hooks and commands.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startSession } from '../../support/session.js';
import { isAlive, until } from '../../support/world.js';

export function configure(world, config) {
  mkdirSync(world.store, { recursive: true });
  writeFileSync(join(world.store, 'config.json'), JSON.stringify(config));
}

/** A Claude Code session whose hooks are commands, so that they run whichever build is installed. */
export async function hooked(world, options) {
  const session = await startSession(world, 'claude', options);
  /** Gives the denial, if there is one. Otherwise `act` is the tool's work. */
  async function use(tool_name, tool_input, act) {
    const { json } = await session.hook('PreToolUse', { tool_name, tool_input });
    if (json.hookSpecificOutput?.permissionDecision === 'deny') return json.hookSpecificOutput.permissionDecisionReason;
    act?.();
    await session.hook('PostToolBatch');
    return undefined;
  }
  return Object.assign(session, {
    write(name, content) {
      const file_path = join(session.cwd, name);
      return use('Write', { file_path }, () => {
        mkdirSync(dirname(file_path), { recursive: true });
        writeFileSync(file_path, content);
      });
    },
    /** Only asks: the command is not run. */
    denialOf: (command) => use('Bash', { command }),
    async turn(prompt, answer, act) {
      await session.hook('UserPromptSubmit', { prompt });
      await act?.();
      await session.hook('Stop', { last_assistant_message: answer });
    },
    async crash() {
      session.host.kill('SIGKILL');
      await until(() => !isAlive(session.host.pid), 'the client to end');
    },
  });
}

export async function leave(agent) {
  await agent.close();
  await until(() => !isAlive(agent.pid), 'the server to end');
}

/** T1 is done with evidence, T2 is ready after it, T3 waits, T4 is cancelled and T5 was dropped. P2 and P4 were removed. */
export async function fillPlans(world) {
  const planner = await world.agent({ client: 'planner', env: { AGENT_MESSAGING_NAME: 'Planner' } });
  const task = (action, args) => planner.call('task', { action, ...args });
  await world.cli(['task', 'add', 'Größe 🎉 "schema"', '--resources', 'db/', '--note', 'Two\nlines']);
  await task('add', { title: 'Build the API', after: ['T1'], resources: ['api/**/*.ts', 'port:3000'] });
  await task('add', { title: 'Review it', after: ['T1', 'T2'], to: 'human' });
  await task('add', { title: 'Not needed' });
  await world.cli(['task', 'cancel', 'T4', '--note', 'Out of scope']);
  await task('add', { title: 'Too hard' });
  await task('take', { id: 'T5' });
  await task('drop', { note: 'Needs a key' });
  await task('take', { id: 'T1' });
  writeFileSync(join(world.folder('shop', 'db'), 'schema.sql'), 'CREATE TABLE prices;\n');
  world.git(world.project, 'add', 'db');
  world.git(world.project, 'commit', '-m', 'Add the schema');
  await task('done', { note: 'Prices are in cents' });
  await world.cli(['pin', 'Money is in cents 💶']);
  for (const text of ['Use tabs', 'No new dependencies', 'Use spaces']) await planner.call('pin', { text });
  for (const id of ['P2', 'P4']) await world.cli(['pin', '--remove', id]);
  await leave(planner);
}

/** Hans has finished a turn, failed in one and is blocked in a third. Friedrich has crashed with uncommitted work. */
export async function fillTurns(world) {
  const [hans, friedrich] = [await hooked(world), await hooked(world)];
  await hans.turn('Add the cart 🛒', 'The cart is in.', () => hans.write('cart.ts', 'cart\n'));
  await hans.hook('UserPromptSubmit', { prompt: 'Test it' });
  await hans.hook('StopFailure', { error: 'rate_limit' });
  await friedrich.turn('Add the tax', 'Half way.', () => friedrich.write('src/tax.ts', 'tax\n'));
  await friedrich.crash();
  await hans.hook('UserPromptSubmit', { prompt: 'Publish it' });
  await hans.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'npm publish' } });
  return hans;
}
