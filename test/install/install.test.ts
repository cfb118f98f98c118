// Installs the package as users do, outside the checkout. An exit code proves little, so each copy must carry a message.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect } from 'vitest';
import { version } from '../../package.json';
import { installLine } from '../../src/setup/runner-cache.js';
import { test } from '../support/test.js';

const checkout = process.cwd();
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)/i.test(name)),
);
const npm = (cwd, ...args) =>
  execFileSync('npm', [...args, '--no-audit', '--prefer-offline'], { cwd, env, encoding: 'utf8', stdio: 'pipe' });

let tarball = process.env.TEST_TARBALL;

beforeAll(() => {
  if (tarball) return;
  const folder = mkdtempSync(join(tmpdir(), 'agent-messaging-pack-'));
  tarball = join(folder, npm(checkout, 'pack', '--silent', '--pack-destination', folder).trim().split('\n').at(-1));
  return () => rmSync(folder, { recursive: true });
});

async function expectWorking(world, program) {
  const command = [program];
  expect((await world.cli(['--version'], { command })).trim()).toBe(version);
  const hans = await world.agent({ command });
  await hans.send('from the server');
  await world.cli(['send', 'from the command'], { command });
  expect(await hans.call('read_messages')).toContain('Human: from the command');
  expect(await world.cli(['tail'], { command })).toContain('Hans: from the server');
}

test.for([[[]], [['--ignore-scripts']]])('the tarball works after npm install -g %j', async ([flags], { world }) => {
  const prefix = world.folder('prefix');
  npm(world.root, 'install', '--global', '--prefix', prefix, ...flags, tarball);
  await expectWorking(world, join(prefix, 'bin', 'agent-messaging'));
  expect(existsSync(join(prefix, 'lib/node_modules/mcp-agent-messaging/dist/THIRD-PARTY-LICENSES.txt'))).toBe(true);
});

test('the last commit works after the one line that installs from a git URL', async ({ world }) => {
  const prefix = world.folder('prefix');
  execFileSync('sh', ['-c', installLine(`git+${pathToFileURL(checkout)}`)], {
    cwd: world.folder('downloads'),
    env: { ...env, npm_config_prefix: prefix, npm_config_audit: 'false', npm_config_prefer_offline: 'true' },
    stdio: 'pipe',
  });
  await expectWorking(world, join(prefix, 'bin', 'agent-messaging'));
});

test("setup refuses to run from npx's real cache, and names what npx installed", async ({ world }) => {
  const cache = world.folder('cache');
  npm(world.root, 'exec', '--yes', '--cache', cache, '--package', tarball, '--call', 'agent-messaging --version');
  const [folder] = readdirSync(join(cache, '_npx'));
  const command = [join(cache, '_npx', folder, 'node_modules/.bin/agent-messaging')];
  const { code, stderr } = await world.run(['setup', 'claude'], { command });
  expect(stderr).toContain(installLine(tarball));
  expect(code).toBe(1);
  expect(readdirSync(world.home)).toEqual([]);
});
