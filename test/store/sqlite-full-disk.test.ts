// A file system that is really full: a small tmpfs, in a mount namespace that ends with the test.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { HookedSession } from '../support/session.js';
import { test } from '../support/test.js';
import { PROGRAM, until } from '../support/world.js';

const MOUNT = ['-rm', 'sh', '-c', 'mount -t tmpfs -o size=2m tmpfs "$0" && echo mounted && exec cat'];
const mountTest = test.runIf(spawnSync('unshare', [...MOUNT, '/tmp'], { input: '' }).status === 0);

/** Puts the world's store on a small disk. Only a process that is started with `inside` sees it there. */
async function smallDisk(world) {
  const owner = spawn('unshare', [...MOUNT, world.folder('home', '.agent-messaging')]);
  world.onEnd(() => owner.kill());
  await once(owner.stdout, 'data');
  const folder = `/proc/${owner.pid}/root${world.store}`;
  const enter = ['nsenter', '-t', String(owner.pid), '-U', '-m', '--preserve-credentials', `--wd=${world.project}`];
  return {
    folder,
    inside: { command: [...enter, process.execPath, PROGRAM] },
    fill: () => expect(() => writeFileSync(`${folder}/filler`, Buffer.alloc(3_000_000))).toThrow('ENOSPC'),
    free: () => rmSync(`${folder}/filler`),
  };
}

const OTHERS = {
  'another process has the store open': async (world, disk) => (await world.agent(disk.inside)).send('kept'),
  'the last process was killed': async (world, disk) => {
    const hans = await world.agent(disk.inside);
    await hans.send('kept');
    await hans.kill();
  },
  'only store.db is there': async (world, disk) => {
    await world.cli(['send', 'kept'], disk.inside);
    for (const suffix of ['wal', 'shm']) rmSync(`${disk.folder}/store.db-${suffix}`, { force: true });
  },
};

mountTest.for(Object.keys(OTHERS))(
  'on a full disk where %s, reads work and writes say why not',
  async (state, { world }) => {
    const disk = await smallDisk(world);
    await OTHERS[state](world, disk);
    disk.fill();
    expect(await world.cli(['tail'], disk.inside)).toContain('kept');
    const server = await world.server(disk.inside);
    expect(await server.refused('send_message', { message: 'x'.repeat(30_000) })).toMatch(/The store in .*space/);
    disk.free();
    await server.send('again');
    expect(await world.cli(['tail'], disk.inside)).toMatch(/kept.*again/s);
  },
);

mountTest('on a full disk a claimed edit is denied, reads answer and no mail is lost', async ({ world }) => {
  const disk = await smallDisk(world);
  const hans = await world.agent(disk.inside);
  const friedrich = new HookedSession(world, 'claude', {});
  friedrich.runHook = (input) => world.run(['hook', 'claude'], { ...disk.inside, input, env: friedrich.env });
  friedrich.startServer = (client) => world.server({ ...disk.inside, client });
  await friedrich.start();
  await (await friedrich.connect()).join();
  await hans.call('claim', { resources: ['a.ts'] });
  await hans.send('hello', { to: ['Friedrich'] });
  disk.fill();
  // The log's last page on disk may still have room for a small write.
  await until(async () => (await hans.raw('heartbeat', { status: String(Math.random()) })).isError, 'writes to fail');

  const edit = { tool_name: 'Write', tool_input: { file_path: 'a.ts' } };
  for (const { json } of [await friedrich.hook('PreToolUse', edit), await friedrich.toolHook('PreToolUse', edit)])
    expect(json.hookSpecificOutput.permissionDecision).toBe('deny');
  expect(await friedrich.server.call('read_messages')).toContain('Hans → Friedrich: hello');
  expect(await friedrich.server.call('get_agent_names')).toContain('claims: a.ts');
  expect(await world.cli(['who'], disk.inside)).toContain('claims: a.ts');
  disk.free();
  expect((await friedrich.hook('PostToolUse')).context).toContain('hello');
});
