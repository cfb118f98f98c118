import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { scanOverlaps, takeScanTurn } from '../../../src/core/claims/overlaps.js';
import { overlapsWithConflicts } from '../../../src/store/overlaps.js';
import { startSession } from '../../support/session.js';
import { test } from '../../support/test.js';
import { sharedCheckout } from '../../support/work.js';
import { until } from '../../support/world.js';

const patch = (file) =>
  `*** Begin Patch\n*** Add File: free.ts\n+x\n*** Update File: other.ts\n*** Move to: ${file}\n*** End Patch`;
const EDITS = {
  claude: (file) => ({ tool_name: 'Edit', tool_input: { file_path: file } }),
  codex: (file) => ({ tool_name: 'apply_patch', tool_input: { command: patch(file) } }),
  gemini: (file) => ({ tool_name: 'write_file', tool_input: { file_path: file } }),
  opencode: (file) => ({ tool_name: 'write', tool_input: { filePath: file } }),
  cursor: (file) => ({ tool_name: 'Write', tool_input: { file_path: file } }),
};
const WHY = expect.stringMatching(
  /app\/\[id\]\/page.tsx: Hans has claimed app\/\*\*.*"routing".*send_message.*wait_seconds/s,
);
const COMMON_DENIAL = {
  hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: WHY },
};
const DENIALS = {
  claude: COMMON_DENIAL,
  codex: COMMON_DENIAL,
  gemini: { decision: 'deny', reason: WHY },
  opencode: { denial: WHY },
  cursor: { permission: 'deny', agent_message: WHY, user_message: WHY },
};

/** All that the model is told around one edit. */
async function edit(session, file) {
  const before = await session.hook('PreToolUse', EDITS[session.client](file));
  expect(JSON.stringify(before.json)).not.toMatch(/den(y|ial)/);
  return before.context + (await session.hook('PostToolUse')).context;
}

test.for(Object.keys(EDITS))(
  '%s is denied a claimed file in the same checkout, and warned once in another',
  async (client, { sim, world }) => {
    const ui = world.worktree('ui', world.repository());
    const hans = await sim.agent();
    await hans.call('claim', { resources: ['app/**'], reason: 'routing' });
    const file = 'app/[id]/page.tsx';
    const session = await sim.startSession(client, { cwd: ui });
    expect((await session.hook('PreToolUse', EDITS[client](`${world.project}/${file}`))).json).toEqual(DENIALS[client]);
    expect(await edit(session, file)).toMatch(/Warning: .*Hans has claimed.*another worktree/);
    expect(await edit(session, file)).toBe('');
  },
);

test.for(Object.keys(EDITS))('the hook command passes a denial on to %s', async (client, { live, world }) => {
  await (await live.agent()).call('claim', { resources: ['app/**'], reason: 'routing' });
  const session = await startSession(world, client);
  expect((await session.hook('PreToolUse', EDITS[client]('app/[id]/page.tsx'))).json).toEqual(DENIALS[client]);
});

test('an agent edits what it holds, and its claims are in its briefing', async ({ sim }) => {
  const hans = await sim.startSession('claude');
  await hans.connect();
  await hans.toolHook('UserPromptSubmit');
  await hans.server.call('claim', { resources: ['a.ts'] });
  expect(await edit(hans, 'a.ts')).toBe('');
  expect((await hans.hook('SessionStart', { source: 'compact' })).context).toContain('Your claims: a.ts');
});

test("editing a file with a peer's work says so once", async ({ live }) => {
  const { friedrich } = await sharedCheckout(live);
  friedrich.hearsFreshView = true;
  const { told } = await friedrich.around('Edit', { file_path: 'a.ts' }, () =>
    writeFileSync(`${live.world.project}/a.ts`, 'by Hans\nby Friedrich\n'),
  );
  expect(told.match(/.*Hans.*/g)).toEqual(['a.ts holds uncommitted work of Hans, at line 1.']);
});

const lines = (first, last) => `${first}\n2\n3\n4\n5\n6\n7\n${last}\n`;

function twoWorktrees(world) {
  writeFileSync(`${world.project}/types.ts`, lines(1, 8));
  const ui = world.worktree('ui', world.repository());
  return { ui, write: (cwd, ...ends) => writeFileSync(`${cwd}/types.ts`, lines(...ends)) };
}

test('both agents are told of an overlap once, and again when it becomes a conflict', async ({ sim, world }) => {
  const { ui, write } = twoWorktrees(world);
  const [hans, friedrich] = [await sim.agent(), await sim.agent({ cwd: ui })];
  const room = hans.connection.sharedRoom ?? friedrich.connection.sharedRoom;
  async function toldAfterScan() {
    sim.now += 60_000;
    expect([await takeScanTurn(sim.context(), room), (await takeScanTurn(sim.context(), room)) > 0]).toEqual([0, true]);
    await scanOverlaps(sim.context(), room);
    return `${await hans.check()}\n${await friedrich.check()}`.match(/.*has also changed.*/g);
  }
  write(world.project, 'mine', 8);
  expect(await toldAfterScan()).toBeNull();
  write(ui, 1, 'theirs');
  expect(await toldAfterScan()).toEqual([
    'Friedrich (branch ui) has also changed types.ts. So far your versions merge cleanly.',
    'Hans (branch main) has also changed types.ts. So far your versions merge cleanly.',
  ]);
  expect(await toldAfterScan()).toBeNull();
  write(ui, 'theirs', 8);
  expect(await toldAfterScan()).toEqual(Array(2).fill(expect.stringContaining('would conflict in a merge')));
  expect(await toldAfterScan()).toBeNull();
  expect(await hans.call('get_agent_names')).toContain('Hans and Friedrich (would conflict in a merge): types.ts');
  write(ui, 1, 8);
  await toldAfterScan();
  expect(await hans.call('get_agent_names')).not.toContain('types.ts');
});

test('servers find an overlap in the background', async ({ world }) => {
  const { ui, write } = twoWorktrees(world);
  write(world.project, 'mine', 8);
  write(ui, 'theirs', 8);
  const [hans] = [await world.agent(), await world.agent({ cwd: ui })];
  expect(await hans.call('wait_for_messages', { timeout_seconds: 50 })).toContain(
    'Friedrich (branch ui) has also changed types.ts',
  );
});

test('command hooks alone find one too, and it wakes nobody', async ({ world, live }) => {
  const { ui, write } = twoWorktrees(world);
  write(world.project, 'mine', 8);
  write(ui, 'theirs', 8);
  const [hans] = [await startSession(world, 'claude'), await startSession(world, 'claude', { cwd: ui })];
  // `who` would look for itself.
  await until(async () => (await live.store.read(overlapsWithConflicts)).length > 0);
  expect(await world.cli(['who'])).toContain('would conflict');
  expect([(await hans.hook('FileChanged')).code, (await hans.hook('Stop')).notice]).toEqual([0, undefined]);
  expect((await hans.hook('PostToolUse')).context).toContain('has also changed types.ts');
});

test('agents that share a worktree are named in one warning', async ({ sim, world }) => {
  const { ui, write } = twoWorktrees(world);
  write(world.project, 'mine', 8);
  write(ui, 'theirs', 8);
  const [, , karl] = [await sim.agent(), await sim.agent(), await sim.agent({ cwd: ui })];
  await scanOverlaps(sim.context(), karl.connection.sharedRoom);
  expect((await karl.check()).match(/.*has also changed/g)).toEqual([
    'Hans or Friedrich (branch main) has also changed',
  ]);
});
