// The release's `setup` writes the clients' files, and then the package is replaced where it stands.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import { clientsOf, linesOfTurn, readConfig } from './support/clients.js';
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

  // Cursor has no way to show the person a line.
  test.for(clients.filter((id) => id !== 'cursor'))('makes %s say to run setup again', async (client, { machine }) => {
    const world = machine(folder);
    await world.cli(['setup', client]);
    world.upgrade();
    await expect
      .poll(await linesOfTurn(world, client), { timeout: 15_000 })
      .toContain(`Run \`agent-messaging setup ${client}\` again.`);
  });

  test('fails doctor, which says to run setup again, until that is done', async ({ machine }) => {
    const world = machine(folder);
    await world.cli(['setup', ...clients]);
    world.upgrade();
    const checks = async () => JSON.parse((await world.run(['doctor', '--json'])).stdout);
    const ofClients = async () => (await checks()).filter(({ name }) => clients.includes(name));
    const found = await ofClients();
    expect(found.map(({ name }) => name).sort()).toEqual(clients.toSorted());
    for (const { name, ...check } of found)
      expect(check).toEqual({
        status: 'fail',
        detail: expect.stringContaining('out of date'),
        fix: `Run \`agent-messaging setup ${name}\`.`,
      });
    await world.cli(['setup', ...clients]);
    expect((await ofClients()).filter(({ status }) => status === 'fail')).toEqual([]);
  });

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
