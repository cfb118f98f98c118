// The release's `setup` writes the clients' files, and then the package is replaced where it stands.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { until } from '../support/world.js';
import { clientsOf, playClient, readConfig } from './support/clients.js';
import { CHECKOUT, RELEASES } from './support/releases.js';
import { test } from './support/test.js';

const SCOPES = [
  { scope: 'the user', flags: [], root: 'home' },
  { scope: 'the project', flags: ['--local'], root: 'project' },
];

const OTHER_HOOK = { type: 'command', command: 'other-tool hook claude' };
const OWN_FILES = {
  '.claude/settings.json': `${JSON.stringify({ hooks: { Stop: [{ hooks: [OTHER_HOOK] }] } }, null, 4)}\n`,
  '.codex/config.toml': '# Mine\n[mcp_servers.other]\ncommand = "other"\n',
  '.gemini/settings.json': '{ "theme": "dark", "mcpServers": {} }\n',
};

function writeOwnFiles(root) {
  for (const [path, text] of Object.entries(OWN_FILES)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}

/** All but the store's folder. A file's value is what `read` gives. */
function filesIn(root, read = (file) => readFileSync(file, 'utf8')) {
  const paths = readdirSync(root, { recursive: true }).filter((path) => !path.startsWith('.agent-messaging'));
  return Object.fromEntries(
    paths.map((path) => [path, statSync(join(root, path)).isFile() ? read(join(root, path)) : 'folder']),
  );
}

/** A file's servers and permissions, and how many handlers each event has. */
function entriesOf(file) {
  if (!/\.(json|toml)$/.test(file)) return 'file';
  const { hooks = {}, permissions, mcpServers, mcp_servers, mcp } = readConfig(file);
  const handlers = Object.entries(hooks).flatMap(([event, groups]) =>
    groups.flatMap((group) => group.hooks ?? group).map(() => event),
  );
  return {
    servers: Object.keys(mcpServers ?? mcp_servers ?? mcp ?? {}).sort(),
    allowed: permissions?.allow?.toSorted(),
    handlers: handlers.sort(),
  };
}

describe.for(RELEASES)('what the setup of $name wrote', (release) => {
  const { folder } = release;
  const clients = clientsOf(release);

  async function upgraded(machine, client, envOf = () => ({})) {
    const world = machine(folder);
    const env = envOf(world);
    await world.cli(['setup', client], { env });
    world.upgrade();
    const peer = await world.agent({ env });
    return { world, peer, session: await playClient(world, client) };
  }

  test.for(clients)(
    'brings %s its mail once, keeps it going, and denies a claimed edit',
    async (client, { machine }) => {
      const { world, peer, session } = await upgraded(machine, client);
      expect(await world.json('who'), 'Its hooks and its server are one agent').toHaveLength(2);

      await peer.send('Rebase first', { to: [session.name] });
      expect(await session.afterTool()).toContain('Rebase first');
      expect(await session.afterTool()).not.toContain('Rebase first');

      await peer.call('claim', { resources: ['taken.ts'] });
      expect(await session.edit(join(world.project, 'taken.ts'))).toContain(peer.name);
      expect(await session.edit(join(world.project, 'free.ts'))).toBeUndefined();

      await peer.send('One more thing', { to: [session.name] });
      expect(await session.stop()).toBeTruthy();
      expect(await session.call('wait_for_messages', { timeout_seconds: 0 })).toContain('One more thing');
    },
  );

  test.for(clients)('brings %s its mail from a store in another folder', async (client, { machine }) => {
    const { peer, session } = await upgraded(machine, client, (world) => ({
      AGENT_MESSAGING_HOME: join(world.root, 'my store'),
    }));
    await peer.send('Rebase first', { to: [session.name] });
    expect(await session.afterTool()).toContain('Rebase first');
  });

  test.for(clients.filter((id) => ['claude', 'opencode', 'pi'].includes(id)))(
    'wakes an idle %s',
    async (client, { machine }) => {
      const { peer, session } = await upgraded(machine, client);
      expect(await session.stop()).toBeUndefined();
      await peer.send('Wake up', { to: [session.name] });
      await until(session.woken, 'the wake');
      expect(await session.prompt()).toContain('Wake up');
    },
  );

  describe.for(SCOPES)('for $scope', ({ flags, root }) => {
    const setup = (world, ...more) => world.cli(['setup', ...clients, ...flags, ...more]);

    test('is all taken out by the new setup --remove', async ({ machine }) => {
      const world = machine(folder);
      writeOwnFiles(world[root]);
      const before = filesIn(world[root]);
      await setup(world);
      expect(filesIn(world[root])).not.toEqual(before);
      world.upgrade();
      await world.cli(['setup', '--remove', ...flags]);
      expect(filesIn(world[root])).toEqual(before);
    });

    test('has the entries of a first setup after the new setup, and none doubled', async ({ machine }) => {
      const [world, fresh] = [machine(folder), machine(CHECKOUT)];
      for (const each of [world, fresh]) writeOwnFiles(each[root]);
      const before = filesIn(world[root]);
      await Promise.all([setup(world), setup(fresh)]);
      world.upgrade();
      await setup(world);
      expect(filesIn(world[root], entriesOf)).toEqual(filesIn(fresh[root], entriesOf));
      await setup(world, '--remove');
      expect(filesIn(world[root])).toEqual(before);
    });
  });
});
