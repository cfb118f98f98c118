// A call is checked against the file that its client would really write.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { nativePath } from '../../src/base/paths.js';
import { test } from '../support/test.js';
import { sharedCheckout } from '../support/work.js';

/** Whether the call is denied while a peer has claimed that one file. */
async function isDenied({ sim, world }, claimed, client, tool_name, tool_input, more = {}) {
  for (const file of ['sub/deep.txt', '@types/g.d.ts', 'my cart.ts'])
    writeFileSync(join(world.folder('shop', file, '..'), file.split('/').at(-1)), '');
  await (await sim.agent()).call('claim', { resources: [claimed] });
  const { json } = await (await sim.startSession(client)).hook('PreToolUse', { tool_name, tool_input, ...more });
  return /Hans has claimed/.test(JSON.stringify(json));
}

test.for([
  ['replace', 'deep.txt', 'sub/deep.txt', true],
  ['replace', 'b/deep.txt', 'sub/deep.txt', true],
  ['replace', '@deep.txt', 'sub/deep.txt', true],
  ['replace', 'other/deep.txt', 'sub/deep.txt', false],
  ['write_file', 'deep.txt', 'sub/deep.txt', false],
  ['write_file', '@sub/deep.txt', 'sub/deep.txt', true],
  ['write_file', '@/sub/deep.txt', 'sub/deep.txt', true],
  ['write_file', 'my%20cart.ts', 'my cart.ts', true],
  ['write_file', '@types/g.d.ts', '@types/g.d.ts', true],
  ['write_file', '@types/g.d.ts', 'types/g.d.ts', false],
])("Gemini's %s of %s is one of %s: %s", async ([tool, file_path, claimed, denied], { sim, world }) => {
  expect(await isDenied({ sim, world }, claimed, 'gemini', tool, { file_path, old_string: 'a' })).toBe(denied);
});

test.for([
  ['1.11.0', 'write', '@types/g.d.ts', '@types/g.d.ts', true],
  ['1.11.0', 'write', '@types/g.d.ts', 'types/g.d.ts', false],
  ['1.11.0', 'write', 'my\u00A0cart.ts', 'my cart.ts', false],
  ['1.11.0', 'edit', 'my\u00A0cart.ts', 'my cart.ts', true],
  ['1.9.1', 'write', '@types/g.d.ts', '@types/g.d.ts', false],
  ['1.10.0', 'write', '@sub/deep.txt', 'sub/deep.txt', true],
  ['1.10.0', 'write', 'my\u00A0cart.ts', 'my cart.ts', true],
  ['1.10.0', 'write', 'src/@types/a.ts', 'src/@types/a.ts', true],
  [undefined, 'write', '@types/g.d.ts', '@types/g.d.ts', true],
  [undefined, 'write', '@types/g.d.ts', 'types/g.d.ts', true],
])("pi %s's %s of %s is one of %s: %s", async ([version, tool, path, claimed, denied], { sim, world }) => {
  expect(await isDenied({ sim, world }, claimed, 'pi', tool, { path }, { version })).toBe(denied);
});

test.for([
  ['/c/shop/a.ts', 'C:/shop/a.ts'],
  ['/c:/Users/me', 'C:/Users/me'],
  ['/cygdrive/d/shop', 'D:/shop'],
  ['/mnt/c/shop', 'C:/shop'],
  ['/d', 'D:/'],
  ['/cart/a.ts', '/cart/a.ts'],
  ['c/shop', 'c/shop'],
])('%s is %s on Windows, and itself elsewhere', ([spelling, path]) => {
  expect([nativePath(spelling, 'win32'), nativePath(spelling, 'linux')]).toEqual([path, spelling]);
});

test("Cursor's command is checked where its input says that it runs, and denied in every way that Cursor reads", async ({
  sim,
  world,
}) => {
  await sharedCheckout(sim);
  const cursor = await sim.startSession('cursor');
  const run = (cwd) =>
    cursor.hook('PreToolUse', { tool_name: 'Shell', tool_input: { command: 'git reset --hard', cwd }, cwd: '' });
  expect(await run(world.folder('elsewhere'))).toMatchObject({ code: 0, json: { permission: 'allow' } });
  const reason = expect.stringContaining('Hans');
  expect(await run(world.project)).toMatchObject({
    code: 2,
    stderr: reason,
    json: { permission: 'deny', agent_message: reason, user_message: reason },
  });
});

test("a Cursor subagent's hook leaves its parent's mail alone", async ({ sim }) => {
  const [hans, cursor] = [await sim.agent(), await sim.startSession('cursor')];
  await hans.send('for the parent', { to: ['Friedrich'] });
  const inSubagent = await cursor.hook('PostToolUse', { conversation_id: 'child', parent_agent_id: cursor.id });
  expect(inSubagent.context).not.toContain('for the parent');
  expect((await cursor.hook('PostToolUse')).context).toContain('for the parent');
});

test.for([
  ['Write', (file_path) => ({ file_path })],
  ['Bash', (workdir) => ({ command: 'touch a.ts', workdir })],
])('%s 50,000 folders deep is refused, and the session goes on', async ([tool_name, inputOf], { sim }) => {
  const { hans, friedrich } = await sharedCheckout(sim);
  const { json } = await hans.hook('PreToolUse', { tool_name, tool_input: inputOf(`${'a/'.repeat(50_000)}a.ts`) });
  expect(json.hookSpecificOutput.permissionDecisionReason).toContain('100,004 characters, and the limit is 4,096');
  await hans.hook('PostToolBatch', { cwd: `/${'a/'.repeat(50_000)}` });
  await sim.say('still there?', { to: ['Hans'] });
  expect(await hans.news()).toContain('still there?');
  expect((await friedrich.run('git reset --hard')).denial).toContain('Hans');
});
