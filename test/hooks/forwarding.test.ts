// A hook command beside its session's server. Both have this process for their client.
import { chmodSync, cpSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { version } from '../../package.json';
import { recentHookFailures } from '../../src/hooks/failure-log.js';
import { HookedSession } from '../support/session.js';
import { test } from '../support/test.js';
import { PROGRAM, until } from '../support/world.js';

const EDIT = { tool_name: 'Edit', tool_input: { file_path: 'held.ts' } };
const isDenial = ({ json }) => json.hookSpecificOutput?.permissionDecision === 'deny';

/** Hans is a session with a server. Friedrich has another client, and has claimed a file. */
async function besideServer(world, home = world.store, serverEnv = {}) {
  world.env.AGENT_MESSAGING_HOME = home;
  world.repository();
  const hans = await new HookedSession(world, 'claude', { env: { CLAUDE_PID: String(process.pid) } }).start();
  const server = await hans.connect(serverEnv);
  await server.join();
  const host = ['python3', '-c', 'import subprocess, sys; subprocess.run(sys.argv[1:])'];
  const friedrich = await world.agent({ command: [...host, process.execPath, PROGRAM] });
  await friedrich.call('claim', { resources: ['held.ts'] });
  await hans.hook('UserPromptSubmit', { prompt: 'Go on.' });
  const sockets = join(home, 'sockets');
  const socket = join(
    sockets,
    readdirSync(sockets).find((name) => name.startsWith(`${process.pid}-`)),
  );
  return { hans, server, friedrich, sockets, socket };
}

/** Runs the session's hooks from a copy of the program, in which one file is changed. */
function runFromCopy(world, session, file, change) {
  const dist = join(world.root, 'dist');
  cpSync(dirname(PROGRAM), dist, { recursive: true });
  symlinkSync(join(dirname(PROGRAM), '..', 'node_modules'), join(world.root, 'node_modules'));
  writeFileSync(join(dist, file), change(readFileSync(join(dist, file), 'utf8')));
  const command = [process.execPath, join(dist, 'index.js')];
  session.runHook = (input) => world.run(['hook', 'claude'], { input, env: session.env, command });
}

/** Such a hook can only hand its work on. */
const withoutOwnWork = (world, session) =>
  runFromCopy(world, session, 'hooks/unaided.js', () => 'throw new Error("it did the work itself")');

async function expectWorking({ hans, friedrich }) {
  expect(isDenial(await hans.hook('PreToolUse', EDIT))).toBe(true);
  await friedrich.send('just once', { to: ['Hans'] });
  expect((await hans.hook('PostToolBatch')).context).toContain('just once');
  expect((await hans.hook('PostToolBatch')).context).toBe('');
  expect(await friedrich.call('read_messages')).toMatch(/\bseen\b.*just once/);
}

test.for([
  ['a usual home', []],
  ['a home with a very long path', ['x'.repeat(200), 'y'.repeat(200)]],
])('in %s the server does the work of a hook, over a socket that is private', async ([, folders], { world }) => {
  const home = join(world.folder('homes', ...folders), 'store');
  const scene = await besideServer(world, home);
  withoutOwnWork(world, scene.hans);
  await expectWorking(scene);
  expect(recentHookFailures(home)).toEqual([]);
  expect(statSync(scene.sockets).mode & 0o777).toBe(0o700);
  await scene.server.close();
  await until(() => !readdirSync(scene.sockets).some((name) => scene.socket.endsWith(name)), 'the socket to go');
});

test.for(['SIGKILL', 'SIGSTOP'])(
  'a hook does the work itself beside a server that got %s',
  async (signal, { world }) => {
    const scene = await besideServer(world);
    process.kill(scene.server.pid, signal);
    try {
      await expectWorking(scene);
    } finally {
      if (signal === 'SIGSTOP') process.kill(scene.server.pid, 'SIGCONT');
    }
    expect((await scene.hans.hook('PostToolBatch')).context).toBe('');
  },
);

test.for(['SIGKILL', 'SIGSTOP'])(
  'mail comes once if the server gets %s between giving it and recording that',
  async (signal, { world }) => {
    const { hans, server, friedrich } = await besideServer(world);
    const strike = `const { write } = process.stdout;
      process.stdout.write = (...args) => (process.kill(${server.pid}, '${signal}'), write.apply(process.stdout, args));`;
    runFromCopy(world, hans, 'hooks/main.js', (source) => `${strike}\n${source}`);
    await friedrich.send('just once', { to: ['Hans'] });
    try {
      expect((await hans.hook('PostToolBatch')).context).toContain('just once');
      expect(await friedrich.call('read_messages')).toMatch(/\bseen\b.*just once/);
    } finally {
      if (signal === 'SIGSTOP') process.kill(server.pid, 'SIGCONT');
    }
  },
);

test('mail stays unseen if the hook is killed before it has written what its server gave it', async ({ world }) => {
  const { hans, server, friedrich } = await besideServer(world);
  const die = "process.stdout.write = () => process.kill(process.pid, 'SIGKILL');";
  runFromCopy(world, hans, 'hooks/main.js', (source) => `${die}\n${source}`);
  await friedrich.send('not lost', { to: ['Hans'] });
  expect((await hans.hook('PostToolBatch')).code).toBeNull();
  expect(await server.call('wait_for_messages', { timeout_seconds: 5 })).toContain('not lost');
});

const STRANGERS = {
  "another session's": ({ hans }) => Object.assign(hans.env, { CLAUDE_PID: String(hans.host.pid) }),
  'without the git settings of the hook': ({ hans }) => Object.assign(hans.env, { GIT_CONFIG_NOSYSTEM: '1' }),
  'in a folder that others can enter': ({ sockets }) => chmodSync(sockets, 0o755),
};

test.for(Object.keys(STRANGERS))('a server that is %s gets no work', async (which, { world }) => {
  const scene = await besideServer(world);
  STRANGERS[which](scene);
  await expectWorking(scene);
  withoutOwnWork(world, scene.hans);
  await scene.hans.hook('PostToolBatch');
  expect(recentHookFailures(world.store).join()).toContain('it did the work itself');
});

test('a server that cannot find git gets no work', async ({ world }) => {
  const { hans } = await besideServer(world, world.store, { PATH: world.folder('empty') });
  withoutOwnWork(world, hans);
  await hans.hook('PostToolBatch');
  expect(recentHookFailures(world.store).join()).toContain('it did the work itself');
});

test('a server of another version gets no work', async ({ world }) => {
  const { hans } = await besideServer(world);
  runFromCopy(world, hans, 'hooks/main.js', (source) => source.replace(`"${version}"`, '"99.0.0"'));
  writeFileSync(join(world.root, 'dist/hooks/unaided.js'), 'throw new Error("it did the work itself")');
  await hans.hook('PostToolBatch');
  expect(recentHookFailures(world.store).join()).toContain('it did the work itself');
});

test('a server listens again when its socket has been deleted', async ({ world }) => {
  const scene = await besideServer(world);
  rmSync(scene.sockets, { recursive: true });
  await until(() => statSync(scene.socket, { throwIfNoEntry: false }), 'the socket');
  withoutOwnWork(world, scene.hans);
  await expectWorking(scene);
});
