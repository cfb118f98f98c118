import { expect } from 'vitest';
import { dismissMail } from '../../../src/core/mail/dismissing.js';
import { idsIn, test } from '../../support/test.js';
import { until } from '../../support/world.js';

const trio = async (sim, options) => [await sim.agent(options), await sim.agent(options), await sim.agent(options)];
const ask = (from, name) => from.call('send_message', { message: 'Safe?', to: [name], wait_seconds: 50 });
const names = ({ recipients }) => recipients.map(({ name }) => name);
const waitsOn = (agent, text) => until(async () => (await agent.call('get_agent_names')).includes(text), text);

test('a reply to one of two askers, addressed to both, answers both', async ({ sim }) => {
  const [hans, friedrich, karl] = await trio(sim);
  const asking = [ask(hans, 'Karl'), ask(friedrich, 'Karl')];
  const ids = [];
  while (ids.length < 2) ids.push(...idsIn(await karl.call('wait_for_messages')));
  await karl.send('Yes', { reply_to: ids[0], to: ['Hans', 'Friedrich'] });
  for (const text of await Promise.all(asking)) expect(text).toMatch(/Answer:\n.*\n.*: Yes$/);
  expect(await karl.call('get_agent_names')).not.toContain('questions');
});

test('the person answers a question by mentioning its asker', async ({ sim }) => {
  const [hans, friedrich] = await trio(sim);
  const asking = ask(hans, 'human');
  await waitsOn(friedrich, 'Hans is waiting on Human');
  await sim.say('@Hans yes');
  expect(await asking).toMatch(/Answer:\n.*\n.* Human: .*yes/);
  expect(await friedrich.call('get_agent_names')).not.toContain('questions');
});

const TO_EVERYONE = [
  ['yes', {}],
  ['@all yes', {}],
  ['yes', { to: ['all'] }],
  ['@all yes, also @Hans', {}],
  ['yes', { replyTo: 'their own message to everyone' }],
  ['yes', { replyTo: 'a notice' }],
];

async function toEveryone(sim, [text, { to, replyTo }]) {
  const own = (await sim.say('Good morning')).message.id;
  return () => sim.say(text, { to, replyTo: replyTo && (replyTo === 'a notice' ? 1 : own) });
}

test.for(TO_EVERYONE)("the person's %j with %j answers neither of two askers, and says so", async (row, { sim }) => {
  const [hans, friedrich, karl] = await trio(sim);
  const say = await toEveryone(sim, row);
  const asking = [];
  for (const agent of [hans, friedrich]) {
    await agent.check();
    asking.push(ask(agent, 'human'));
    await waitsOn(karl, `${agent.name} is waiting on Human`);
  }
  const { remarks } = await say();
  expect(remarks.join()).toMatch(/does not answer #5 from Hans, #6 from Friedrich.*--reply-to/);
  for (const text of await Promise.all(asking)) {
    expect(text).toMatch(/No answer yet.*Human.*yes/s);
    expect(text).not.toContain('Answer:');
  }
  expect(await karl.call('get_agent_names')).toMatch(/Hans asked Human.*Friedrich asked Human/s);
});

test.for(TO_EVERYONE)("the person's %j with %j answers an asker that is alone", async (row, { sim }) => {
  const hans = await sim.agent();
  const say = await toEveryone(sim, row);
  await hans.check();
  const asking = ask(hans, 'human');
  await until(async () => (await sim.history()).length === 3);
  expect((await say()).remarks).toEqual([]);
  expect(await asking).toMatch(/Answer:\n.*\n.* Human.*yes/);
});

test('a message to everyone does not answer the only asker while others get it too', async ({ sim }) => {
  const [hans, friedrich] = await trio(sim);
  const asking = ask(hans, 'human');
  await waitsOn(friedrich, 'Hans is waiting on Human');
  await sim.say('go ahead');
  expect(await asking).toContain('No answer yet');
});

test('a reply to a question answers it, though everyone gets it', async ({ sim }) => {
  const [hans, friedrich] = await trio(sim);
  const asking = ask(hans, 'human');
  await waitsOn(friedrich, 'Hans is waiting on Human');
  expect((await sim.say('yes', { to: ['all'], replyTo: 4 })).remarks).toEqual([]);
  expect(await asking).toMatch(/Answer:\n.*\n.* Human.*yes/);
});

test('a question that is open during init carries over, and its asker gets the answer', async ({ sim, world }) => {
  const [hans, friedrich] = await trio(sim, { cwd: world.folder('shop', 'web') });
  const asking = ask(hans, 'Friedrich');
  await friedrich.call('wait_for_messages');
  await sim.init();
  const text = await friedrich.call('get_agent_names');
  expect(text).toContain('Hans is waiting on Friedrich');
  await friedrich.send('Yes', { reply_to: idsIn(text)[0] });
  expect(await asking).toMatch(/Answer:\n.*\n.*: Yes$/);
  expect(idsIn(await hans.check())).toEqual([]);
});

test.for([
  ['@Freidrich stop', 'Friedrich'],
  ['@Fried stop', 'Friedrich'],
  ['@Hans-please stop', 'Hans'],
  ['@Hnas stop', 'Hans'],
  ['Fine. @Fredrik go ahead', 'Friedrich'],
  ['Fine. @Hans.Please stop', 'Hans'],
  ['@Karl and @Freidrich stop', 'Friedrich'],
])(
  "the person's %j is refused with the nearest name, and an agent's is sent with a remark",
  async ([message, name], { sim }) => {
    const [, , karl] = await trio(sim);
    await expect(sim.say(message)).rejects.toThrow(`Did you mean @${name}?`);
    expect(await karl.call('send_message', { message })).toMatch(new RegExp(`sent: #4.*Did you mean @${name}\\?`, 's'));
  },
);

test.for([
  '@Fredrik go ahead',
  '@Fr stop',
  '@Hans.Please stop',
  '@hans.please stop',
  '@Bob stop',
  '@Bob/Alice stop',
  '@hans/karl stop',
  '@everyone stop',
  '@Human stop',
  '@ Hans stop',
  '@@Hans stop',
  '＠Hans stop',
  '@2 stop',
  '@',
  '\ufeff\n @Bob stop',
  '    @Hans stop',
  '**@Bob** stop',
  '"@Bob stop"',
])("the person's %j picks out nobody, and is refused with the names", async (message, { sim }) => {
  await trio(sim);
  await expect(sim.say(message)).rejects.toThrow(/Here: Hans, Friedrich, Karl\..*@all in its place/);
  expect(await sim.history()).toHaveLength(3);
  expect(names(await sim.say(message, { to: ['all'] }))).toEqual(['Hans', 'Friedrich', 'Karl']);
  expect(names(await sim.say(message, { quiet: true }))).toEqual([]);
});

test("an unknown name that opens the person's reply to their own message is refused", async ({ sim }) => {
  await trio(sim);
  const { message } = await sim.say('Good morning');
  await expect(sim.say('@Bob stop', { replyTo: message.id })).rejects.toThrow('No agent named "Bob"');
});

test('an unknown name beside a known one is remarked on, and only the known one gets the mail', async ({ sim }) => {
  await trio(sim);
  const sent = await sim.say('@Bob, @Karl: stop');
  expect(names(sent)).toEqual(['Karl']);
  expect(sent.remarks).toEqual([expect.stringMatching(/"Bob".*notified nobody/)]);
});

test.for([
  'update @types/node',
  '@types/node is too old',
  '@angular/* is too old',
  '`@Override` is missing',
  'use @Override and @param',
  '`@Fried` is a typo',
])("the person's %j is plain text", async (message, { sim }) => {
  await trio(sim);
  expect(names(await sim.say(message))).toEqual(['Hans', 'Friedrich', 'Karl']);
});

test("the person's reply to their own message goes to those that it was for", async ({ sim }) => {
  await trio(sim);
  const { message } = await sim.say('@Karl please rebase');
  expect(names(await sim.say('onto main', { replyTo: message.id }))).toEqual(['Karl']);
});

test("the person's reply to a script's question is for the script alone", async ({ live, world }) => {
  const [hans] = await trio(live);
  const asking = world.cli(['send', 'Deploy?', '--as', 'ci', '--to', 'human', '--wait', '50']);
  await waitsOn(hans, 'ci is waiting on Human');
  expect(await world.cli(['send', 'Yes', '--reply-to', '4'])).toContain('For the script ci alone');
  expect(await asking).toBe('Yes\n');
  expect(idsIn(await hans.check())).toEqual([]);
});

test('half a character never reaches a model or a program', async ({ live, world }) => {
  const [hans, friedrich] = [await live.agent(), await live.startSession('claude')];
  await hans.call('heartbeat', { status: 'a \ud83d' });
  await hans.send('b \ud83d \\ud83d 😀', { metadata: { '\udc00': '\ud83d' } });
  const { context } = await friedrich.hook('SessionStart', { source: 'compact' });
  expect(context).toContain('b \ufffd \\ud83d 😀');
  for (const text of [context, await hans.call('read_messages'), await hans.call('get_agent_names')])
    expect(text.isWellFormed()).toBe(true);
  expect((await world.history()).at(-1)).toMatchObject({
    content: 'b \ufffd \\ud83d 😀',
    metadata: { '\ufffd': '\ufffd' },
  });
});

test("a reply to the asker's older message is no answer to its question", async ({ sim }) => {
  const [hans, friedrich] = await trio(sim);
  const older = await hans.send('May I rename it?', { to: ['Friedrich'] });
  const asking = ask(hans, 'Friedrich');
  await until(async () => (await sim.history()).length === 5);
  await friedrich.send('Yes', { reply_to: older });
  expect(await asking).toContain('No answer yet');
});

test('after init, a reply to the old number of a question reaches its asker', async ({ sim, world }) => {
  const [hans, friedrich] = await trio(sim, { cwd: world.folder('shop', 'web') });
  for (const text of ['a', 'b', 'c', 'd', 'e']) await sim.say(text);
  const asking = ask(hans, 'Friedrich');
  const [id] = idsIn(await friedrich.call('wait_for_messages'));
  await sim.init();
  await friedrich.send('Yes', { reply_to: id });
  expect(await asking).toMatch(/Answer:\n.*\n.*: Yes$/);
});

test("the person's mention of an agent that is elsewhere, or nowhere, goes to nobody", async ({ sim, world }) => {
  world.repository();
  const [hans] = [await sim.agent(), await sim.agent({ cwd: world.folder('shop', 'web') })];
  await expect(sim.say('@Friedrich stop')).rejects.toThrow('Friedrich is in another room of this repository');
  await expect(sim.say('@Otto stop')).rejects.toThrow('Here: Hans.');
  expect((await hans.raw('send_message', { message: 'x', to: ['Friedrich'] })).text).toContain('is in another room');
});

test('a question that the person dismisses stays open for the agent that was asked too', async ({ sim }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  await hans.call('send_message', { message: 'Which currency?', to: ['Human', 'Friedrich'], wait_seconds: 0.01 });
  const { id } = (await sim.history()).at(-1);
  await dismissMail(sim.store, hans.connection.agent.ownRoom, Number(id));
  expect(await friedrich.call('get_agent_names')).toContain(`#${id} Hans asked Friedrich: Which currency?`);
});
