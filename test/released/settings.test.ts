// A build cannot list its settings, so their names come from the release's docs/settings.md.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, inject } from 'vitest';
import { createDatabase } from '../support/postgres.js';
import { until } from '../support/world.js';
import { RELEASES } from './support/releases.js';
import { claudeHook, test } from './support/test.js';
import { configure, hooked } from './support/work.js';

async function expectRetention(world, retention) {
  await world.agent();
  expect(await world.json('rooms')).toMatchObject([{ retention }]);
}

async function expectNoWake(world) {
  await claudeHook(world, 'SessionStart', { source: 'startup' });
  await claudeHook(world, 'UserPromptSubmit', { prompt: 'Go' });
  await (await world.agent()).send('One more thing', { to: ['Hans'] });
  expect(await claudeHook(world, 'Stop')).not.toHaveProperty('decision');
}

/** Each starts with the release installed. */
const EFFECTS = {
  async AGENT_MESSAGING_HOME(world) {
    const env = { AGENT_MESSAGING_HOME: join(world.root, 'elsewhere') };
    await world.cli(['send', 'kept elsewhere'], { env });
    world.upgrade();
    expect(await world.cli(['tail'], { env })).toContain('kept elsewhere');
  },
  async AGENT_MESSAGING_NAME(world) {
    world.upgrade();
    expect((await world.agent({ env: { AGENT_MESSAGING_NAME: 'Reviewer' } })).name).toBe('Reviewer');
  },
  async AGENT_MESSAGING_URL(world) {
    world.usePostgres(inject('postgres'));
    await world.cli(['send', 'kept in the database']);
    world.upgrade();
    expect(await world.cli(['tail'])).toContain('kept in the database');
  },
  async projects(world) {
    const url = createDatabase(inject('postgres'));
    await world.cli(['setup', 'claude', '--url', url]);
    await world.cli(['send', 'kept in the database'], { env: { AGENT_MESSAGING_URL: url } });
    world.upgrade();
    expect(await world.cli(['tail'])).toContain('kept in the database');
  },
  async MCP_MESSAGE_RETENTION_LIMIT(world) {
    world.env.MCP_MESSAGE_RETENTION_LIMIT = '123';
    world.upgrade();
    await expectRetention(world, 123);
  },
  async retention(world) {
    configure(world, { retention: 234 });
    world.upgrade();
    await expectRetention(world, 234);
  },
  async AGENT_MESSAGING_WAKE_LIMIT(world) {
    world.env.AGENT_MESSAGING_WAKE_LIMIT = '0';
    world.upgrade();
    await expectNoWake(world);
  },
  async wakeLimit(world) {
    configure(world, { wakeLimit: 0 });
    world.upgrade();
    await expectNoWake(world);
  },
  async AGENT_MESSAGING_WORKSPACE(world) {
    world.upgrade();
    await world.agent({ cwd: world.home, env: { AGENT_MESSAGING_WORKSPACE: world.project } });
    expect(await world.json('rooms')).toMatchObject([{ path: world.project, agents: ['Hans'] }]);
  },
  async rooms(world) {
    world.repository();
    await world.cli(['setup', 'claude', '--rooms', 'repository']);
    await world.cli(['send', 'from a subfolder'], { cwd: world.folder('shop', 'web') });
    world.upgrade();
    expect(await world.cli(['tail'], { cwd: world.folder('shop', 'api') })).toContain('from a subfolder');
  },
  // `true` is the upgrade step of a break, and is checked with that.
  async sharePrompts(world) {
    configure(world, { sharePrompts: false });
    world.upgrade();
    await (await hooked(world)).turn('Add the cart', 'The cart is in.');
    expect(await world.json('status')).toMatchObject([{ turns: [{ prompt: null, lastWords: null }] }]);
  },
  async guard(world) {
    world.repository();
    world.upgrade();
    const [hans, friedrich] = [await hooked(world), await hooked(world)];
    await hans.write('a.ts', 'by Hans');
    expect(await friedrich.denialOf('git clean -fd')).toContain('Hans');
    for (const guard of ['warn', 'off']) {
      configure(world, { guard });
      expect(await friedrich.denialOf('git clean -fd')).toBeUndefined();
    }
  },
  async saveCopies(world) {
    world.repository();
    configure(world, { saveCopies: false });
    world.upgrade();
    await (await hooked(world)).write('a.ts', 'by Hans');
    expect(await world.json('restore', '--list')).toEqual([]);
  },
  async AGENT_MESSAGING_WAKE_CODEX(world) {
    const codex = join(world.root, 'codex');
    writeFileSync(codex, '#!/bin/sh\necho "$@" > "$0.part" && mv "$0.part" "$0.called"\n', { mode: 0o755 });
    world.upgrade();
    const server = await world.server({ client: 'codex-mcp-client', env: { AGENT_MESSAGING_WAKE_CODEX: codex } });
    for (const event of ['SessionStart', 'UserPromptSubmit', 'Stop']) {
      await server.call('hook', { client: 'codex', hook_event_name: event, session_id: 'thread-1' });
    }
    await world.cli(['send', '--to', 'Hans', 'Wake up']);
    await until(() => existsSync(`${codex}.called`), 'codex to be run');
    expect(readFileSync(`${codex}.called`, 'utf8')).toContain('thread-1');
  },
};

function documentedSettings(folder) {
  const [table] = readFileSync(join(folder, 'docs', 'settings.md'), 'utf8').split('\n## ');
  const rows = table.split('\n').filter((line) => /^(\| )+`/.test(line));
  return rows.flatMap((row) =>
    row
      .split('|', 3)
      .join()
      .match(/(?<=`)\w+(?=`)/g),
  );
}

describe.for(RELEASES)('the settings that came with $name', (release) => {
  const { folder } = release;
  const earlier = RELEASES.slice(0, RELEASES.indexOf(release)).flatMap((one) => documentedSettings(one.folder));
  test.for(documentedSettings(folder).filter((setting) => !earlier.includes(setting)))(
    '%s keeps its effect',
    async (setting, { machine }) => {
      expect(Object.keys(EFFECTS), 'A released setting needs a check here').toContain(setting);
      await EFFECTS[setting](machine(folder));
    },
  );
});
