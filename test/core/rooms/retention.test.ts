import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { listRooms } from '../../../src/core/views/room-list.js';
import { idsIn, range, test } from '../../support/test.js';

const limit = (value) => ({ env: { MCP_MESSAGE_RETENTION_LIMIT: String(value) } });

async function keptAfter(sim, agent, sends) {
  for (const number of range(sends)) await agent.send(`m${number}`);
  return (await listRooms(sim.context()))[0].messages;
}

test('a room keeps exactly its last 1,000 messages', async ({ sim }) => {
  const hans = await sim.agent();
  expect(await keptAfter(sim, hans, 1099)).toBe(1000);
  expect(idsIn(await hans.call('read_messages', { after: 0, count: 1 }))).toEqual([101]);
  expect((await hans.raw('read_messages', { id: 100 })).text).toContain('#100 is no longer kept');
});

test('the largest setting of the active agents holds', async ({ sim }) => {
  const [small, large] = [await sim.agent(limit(100)), await sim.agent(limit(150))];
  expect(await keptAfter(sim, small, 200)).toBe(150);
  await large.close();
  expect(await keptAfter(sim, small, 1)).toBe(100);
});

test('a process with no setting never shrinks a room', async ({ sim }) => {
  await (await sim.agent(limit(1200))).close();
  expect(await keptAfter(sim, await sim.agent(), 1300)).toBe(1200);
});

test.for([
  ['300', 300, false],
  ['', 200, false],
  ['99', 200, true],
  ['50001', 200, true],
  ['1e3x', 200, true],
])('the variable %j over a file with 200 gives %i', async ([value, retention, warns], { world }) => {
  writeFileSync(`${world.folder('home', '.agent-messaging')}/config.json`, '\ufeff{"retention": 200}\r\n');
  const { code, stderr } = await world.run(['send', 'hello'], limit(value));
  expect([code, stderr.includes('MCP_MESSAGE_RETENTION_LIMIT')]).toEqual([0, warns]);
  expect(JSON.parse(await world.cli(['rooms', '--json']))).toMatchObject([{ retention }]);
});
