import { describe, expect } from 'vitest';
import { idsIn, range, test } from '../../support/test.js';
import { ERAS, until } from '../../support/world.js';

const LONG = { timeout_seconds: 50 };
const NOW = { timeout_seconds: 0 };
const ask = (agent, to, wait_seconds = 50) =>
  agent.call('send_message', { message: `question for ${to}`, to, wait_seconds });

describe.concurrent.for(ERAS)('under the %s protocol', (era) => {
  test('a wait sends progress, lets other calls through, and ends with a message', async ({ world }) => {
    const [hans, friedrich] = [await world.agent({ era }), await world.agent()];
    let progress = 0;
    const waiting = hans.call('wait_for_messages', LONG, { onprogress: () => progress++ });
    await hans.send('while waiting');
    await until(() => progress > 0, 'progress');
    const id = await friedrich.send('wake up');
    expect(idsIn(await waiting)).toEqual([id]);
  });

  test('a cancelled wait leaves its mail unseen', async ({ world }) => {
    const [hans, friedrich] = [await world.agent({ era }), await world.agent()];
    const cancel = new AbortController();
    const waiting = hans.call('wait_for_messages', LONG, { signal: cancel.signal });
    await hans.join();
    cancel.abort();
    await expect(waiting).rejects.toThrow();
    const id = await friedrich.send('@Hans');
    expect(idsIn(await hans.call('wait_for_messages', LONG))).toEqual([id]);
  });
});

/** The 2025 client sends a cancellation whenever its signal aborts, even after the result. */
async function cancelAfterResult(agent) {
  const cancel = new AbortController();
  const raw = [];
  const { onmessage } = agent.transport;
  agent.transport.onmessage = (message) => {
    raw.push(message);
    onmessage(message);
  };
  const text = await agent.call('wait_for_messages', NOW, { signal: cancel.signal });
  await agent.transport.send({
    jsonrpc: '2.0',
    method: 'notifications/cancelled',
    params: { requestId: raw.at(-1).id },
  });
  agent.transport.onmessage = onmessage;
  await agent.client.listTools();
  return idsIn(text);
}

test.for([
  ['test-client', 6],
  ['opencode', 1],
])('when %s always cancels after the result, a message comes at most %i time(s)', async ([client, most], { world }) => {
  const [hans, friedrich] = [await world.agent({ era: '2025', client }), await world.agent()];
  await friedrich.send('@Hans');
  const given = [];
  for (const _ of range(10)) given.push(...(await cancelAfterResult(hans)));
  expect(given).toHaveLength(most);
});

test('running out of time is no error, and a negative time is', async ({ sim }) => {
  const hans = await sim.agent();
  expect(await hans.call('wait_for_messages', { timeout_seconds: 0.05 })).toContain('No new messages');
  expect((await hans.raw('wait_for_messages', { timeout_seconds: -1 })).isError).toBe(true);
});

test('a wait is served by the poll when the signal is lost', async ({ sim }) => {
  sim.store.watch = () => () => {};
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  const waiting = hans.call('wait_for_messages', LONG);
  await new Promise((resume) => setTimeout(resume, 50));
  const id = await friedrich.send('hello');
  expect(idsIn(await waiting)).toEqual([id]);
});

test('a question returns its answer, and shows who waits on whom until then', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  const asking = ask(hans, 'Friedrich');
  const [id] = idsIn(await friedrich.call('wait_for_messages', LONG));
  expect(await friedrich.call('get_agent_names')).toContain(
    `Your open questions:\n- #${id} Hans is waiting on Friedrich`,
  );
  await friedrich.send('chatter does not end it');
  await friedrich.send('42', { reply_to: id });
  expect(await asking).toMatch(/Answer:\n.*\n#5 .* Friedrich \(reply to #3\): 42\nUnseen messages: 1 of chatter/);
  expect(await hans.call('get_agent_names')).not.toMatch(/questions|42$/m);
});

test('a question returns early when the one asked dies or is away, and closes when its asker leaves', async ({
  world,
}) => {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  const asking = ask(hans, 'Friedrich');
  await friedrich.call('wait_for_messages', LONG);
  await friedrich.kill();
  expect(await asking).toContain('No answer yet: Friedrich is away');
  expect(await ask(hans, 'Friedrich')).toContain('No answer yet: Friedrich is away');
  expect(await world.cli(['who'])).toContain('Hans asked Friedrich');
  await hans.kill();
  expect(await world.cli(['who'])).not.toContain('asked');
});

test('two agents that ask each other do not hang, and a late answer is mail', async ({ world }) => {
  const [hans, friedrich] = [await world.agent(), await world.agent()];
  const [forHans, forFriedrich] = await Promise.all([ask(hans, 'Friedrich'), ask(friedrich, 'Hans')]);
  expect(forHans).toMatch(/you have other mail.*question for Hans/s);
  expect(forFriedrich).toMatch(/you have other mail.*question for Friedrich/s);
  await friedrich.send('late', { reply_to: idsIn(forFriedrich)[0] });
  expect(await hans.call('heartbeat')).toMatch(/Mail for you:.*late/s);
});

test('the person asks an agent from a shell, and an agent asks the person', async ({ world }) => {
  const hans = await world.agent();
  const asking = world.run(['send', 'Safe?', '--to', 'hans', '--wait', '50']);
  await hans.send('Yes.\nGo on.', { reply_to: idsIn(await hans.call('wait_for_messages', LONG))[0] });
  expect(await asking).toMatchObject({ code: 0, stdout: 'Yes.\nGo on.\n' });

  const answer = ask(hans, 'human');
  const [, id] = await until(async () => /#(\d+) Hans is waiting on Human/.exec(await world.cli(['who'])));
  await world.cli(['send', 'Ship it', '--reply-to', id]);
  expect(await answer).toContain(`Human (reply to #${id}): Ship it`);
  expect(await world.run(['send', 'Hello?', '--wait', '0.1'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('No answer yet'),
  });
});

test('an answer goes to the question that waits for it, not also to a wait beside it', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  const [waiting, asking] = [hans.call('wait_for_messages', LONG), ask(hans, 'Friedrich')];
  await friedrich.send('42', { reply_to: idsIn(await friedrich.call('wait_for_messages', LONG))[0] });
  expect(await asking).toContain('): 42');
  const id = await friedrich.send('next');
  expect(idsIn(await waiting)).toEqual([id]);
});

test("a script's question closes when the script dies", async ({ world }) => {
  await world.agent();
  const { child, done } = world.start(['send', 'Safe?', '--as', 'ci', '--to', 'Hans', '--wait', '600']);
  await until(async () => (await world.cli(['who'])).includes('ci is waiting on Hans'));
  child.kill('SIGKILL');
  await done;
  expect(await world.cli(['who'])).not.toContain('Safe?');
});
