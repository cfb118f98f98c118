import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { range } from '../support/test.js';
import { shell, writeConfig } from '../support/work.js';
import { commit, text, worktrees, write } from '../support/worktrees.js';
import { hooked } from './support/team.js';
import { test, textOf } from './support/test.js';

const NOTHING = 'Nothing needs you';

test.beforeEach(({ world }) => writeConfig(world, { sharePrompts: true }));

async function openNeeds(open, options) {
  const tab = await open(options);
  await tab.needsLink.click();
  return Object.assign(tab, { needs: tab.region('Needs you') });
}

test('a blocked and a failed agent say on what and where to go, and their cards go with the cause', async ({
  world,
  open,
}) => {
  const hans = await hooked(world);
  const tab = await openNeeds(open);
  await hans.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'echo <img src=x>' } });
  await textOf(tab.card('Hans waits at a permission prompt')).toMatch(
    /for under a minute[\s\S]*Bash: echo <img src=x>/,
  );
  await textOf(tab.needs).toContain(`go to Hans's terminal: claude-code in ${world.project}`);
  expect(await tab.needs.getByRole('textbox').count()).toBe(0);
  await hans.hook('PostToolBatch');
  await textOf(tab.needs).toContain(NOTHING);

  await hans.hook('StopFailure', { error: 'rate_limit' });
  await textOf(tab.card("Hans's turn has failed")).toMatch(/rate_limit[\s\S]*A message from you wakes it/);
  await hans.hook('UserPromptSubmit', { prompt: 'Again' });
  await textOf(tab.needs).toContain(NOTHING);
});

test.for([
  ['claude', 'A message from you does.', 'Being woken: Friedrich'],
  ['gemini', 'Its client cannot be woken', 'Idle and out of reach until the next prompt: Friedrich'],
])(
  'the card of a paused %s agent is true, and the outcome stays',
  async ([client, advice, outcome], { world, open }) => {
    const hans = await world.agent();
    const paused = await hooked(world, client, { env: { AGENT_MESSAGING_WAKE_LIMIT: '1' } });
    for (const n of range(2)) {
      await hans.send(`Mail ${n}`, { to: ['Friedrich'] });
      await paused.hook('Stop');
    }
    const tab = await openNeeds(open);
    await textOf(tab.card('Friedrich is paused')).toContain(advice);
    await tab.tabTo(tab.page.getByLabel('Write to Friedrich'));
    await tab.page.keyboard.type('Carry on\n');
    await textOf(tab.needs).toContain(NOTHING);
    await textOf(tab.needs.getByRole('status')).toContain(outcome);
    expect(await tab.needs.evaluate((section) => section.contains(document.activeElement))).toBe(true);
  },
);

test('work left by a crash is a card until it is committed or dismissed', async ({ world, open }) => {
  world.repository();
  const [hans, friedrich] = [await hooked(world), await hooked(world)];
  await hans.edit('a.ts', 'half');
  await friedrich.edit('b.ts', 'half');
  await hans.hook('Stop', { last_assistant_message: 'Half way.' });
  const tab = await openNeeds(open);
  for (const agent of [hans, friedrich]) await agent.crash();
  await textOf(tab.card('Hans was killed, and left uncommitted work')).toMatch(/a\.ts\s+Half way/);
  shell(world, 'git add a.ts && git commit -m a');
  await tab.press(tab.button("Dismiss Friedrich's left work"));
  await textOf(tab.needs).toContain(NOTHING);
  expect(await world.cli(['status'])).toContain(NOTHING);
});

test("an idle agent's work that is removed is a card, whose command brings it back", async ({ world, open }) => {
  world.repository();
  const [hans] = [await hooked(world), await world.agent()];
  await hans.edit('my a.ts', 'by Hans');
  await hans.edit('b.ts', 'committed');
  await hans.hook('Stop');
  const tab = await openNeeds(open);
  shell(world, 'git add b.ts && git commit -m b && git clean -f');
  const card = tab.card("Hans's uncommitted work was removed");
  await textOf(card).toContain('my a.ts');
  await textOf(card).not.toContain('b.ts');
  shell(world, await card.locator('pre').innerText());
  expect(readFileSync(`${world.project}/my a.ts`, 'utf8')).toBe('by Hans');
  await textOf(tab.needs).toContain(NOTHING);

  rmSync(`${world.project}/my a.ts`);
  expect((await hans.hook('UserPromptSubmit', { prompt: 'Go on' })).context).toContain('was removed');
  await tab.press(tab.button("Dismiss Hans's lost work"));
  await textOf(tab.needs).toContain(NOTHING);
});

test("a conflict opens to the two sides' changes, and goes when it is resolved", async ({ world, open }) => {
  const [ui, api] = worktrees(world);
  for (const cwd of [ui, api]) await world.agent({ cwd });
  commit(world, ui, { a: text('a', 1, '<script>ui</script>') });
  write(api, { a: text('a', 1, 'api') });
  await world.cli(['who']);
  const tab = await openNeeds(open);
  await tab.press(tab.card('Hans and Friedrich have a merge conflict').getByRole('button', { name: 'a', exact: true }));
  await textOf(tab.region('Change by Hans')).toContain('+a <script>ui</script>');
  await textOf(tab.region('Change by Friedrich')).toContain('+a api');
  await tab.page.keyboard.press('Escape');
  expect((await tab.server.api('/rooms/1/conflict?one=Hans&other=Friedrich&path=b')).status).toBe(409);
  world.git(api, 'checkout', 'a');
  await textOf(tab.needs).toContain(NOTHING);
});

test('the newest mail comes first whatever its room, the rest is counted, and all can be dismissed', async ({
  world,
  live,
  open,
}) => {
  const [inOlder, inNewer] = [await live.agent(), await live.agent({ cwd: world.folder('newer') })];
  for (const n of range(102)) await inNewer.send(`Report ${n}`, { to: ['human'] });
  await inOlder.send(`Drop the table?\n${'line\n'.repeat(400)}The end`, { to: ['human'] });
  const tab = await openNeeds(open);
  const first = tab.needs.getByRole('listitem').first();
  await textOf(first).toContain('Drop the table?');
  expect((await first.boundingBox()).height).toBeLessThan(500);
  await tab.press(tab.button('Show the whole mail'));
  await textOf(first).toContain('The end');
  await textOf(tab.needs).toContain('Not shown: 3 older mails');
  expect(await tab.page.title()).toBe('(103) agent-messaging');
  await tab.page.getByLabel('Filter cards').fill('report 77');
  await expect.poll(() => tab.needs.getByRole('listitem').count()).toBe(1);
  await tab.page.getByLabel('Filter cards').fill('');
  await tab.press(tab.button('Dismiss all mail'), { confirm: true });
  await textOf(tab.needs).toContain(NOTHING);
});

test('a click on Needs you holds when the rooms arrive at that very moment', async ({ world, open }) => {
  await world.agent();
  const script = `const { fetch: load } = window;
    const clicked = new Promise((resume) => addEventListener('hashchange', (event) => {
      if (!event.isTrusted) return;
      event.stopImmediatePropagation();
      resume();
    }));
    window.fetch = async (url, options) => (url.includes('/events') && (await clicked), load(url, options));`;
  const tab = await openNeeds(open, { script });
  await textOf(tab.page.getByRole('navigation', { name: 'Rooms' })).toContain('shop');
  await tab.page.evaluate("dispatchEvent(new Event('hashchange'))");
  await textOf(tab.needs).toContain(NOTHING);
});

test('a reply that asks something is a card, and one that only reports is not', async ({ world, open }) => {
  const hans = await world.agent();
  const { id } = JSON.parse(await world.cli(['send', '--json', 'Please migrate']));
  await hans.send('Done, with `a ?? b` and http://localhost/?x=1', { reply_to: id });
  await hans.send('Shall I drop the old table too?', { reply_to: id });
  const tab = await openNeeds(open);
  await textOf(tab.needs).toContain('Shall I drop the old table too?');
  expect(await tab.needs.getByRole('listitem').count()).toBe(1);
});

test('a card says that its asker waits, and dismissing it ends the wait and the question', async ({ world, open }) => {
  const hans = await world.agent();
  const tab = await openNeeds(open);
  const asking = hans.call('send_message', { message: 'Drop it?', to: ['human'], wait_seconds: 50 });
  await tab.press(tab.card('Hans waits for your answer').getByRole('button', { name: /^Dismiss/ }), { confirm: true });
  expect(await asking).toContain('dismissed it');
  expect(await hans.call('get_agent_names', {})).not.toContain('Drop it?');
  await textOf(tab.needs).toContain(NOTHING);
});

test('a page without the focus notifies once of each new need', async ({ world, open }) => {
  const hans = await hooked(world);
  await hans.server.send('Known before', { to: ['human'] });
  // The browser's own notification is made. This only lists them, and takes the focus away.
  const script = `
    window.notified = [];
    window.Notification = class extends Notification {
      static permission = 'granted';
      constructor(...args) { super(...args); notified.push([this.title, this.body]); }
    };
    document.hasFocus = () => false;`;
  const tab = await openNeeds(open, { script, permissions: ['notifications'] });
  await textOf(tab.needs).toContain('Known before');
  const notified = () => tab.page.evaluate('notified');
  await hans.server.send('Which port?', { to: ['human'] });
  await expect.poll(notified).toHaveLength(1);
  await hans.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'npm publish' } });
  await expect.poll(notified).toEqual([
    ['Hans wrote to you', 'Which port?'],
    ['Hans waits at a permission prompt', 'Bash: npm publish'],
  ]);
});

test('no card moves under the pointer, and one that is being written in outlasts its cause', async ({
  world,
  open,
}) => {
  const hans = await hooked(world);
  const first = await hans.server.send('First', { to: ['human'] });
  const tab = await openNeeds(open);
  await tab.button(`Dismiss #${first}`).hover();
  await hans.server.send('Second', { to: ['human'] });
  await textOf(tab.needs).toMatch(/First[\s\S]*Second/);
  await tab.page.mouse.move(0, 0);
  await textOf(tab.needs).toMatch(/Second[\s\S]*First/);

  await hans.hook('StopFailure', { error: 'rate_limit' });
  await tab.page.getByLabel('Write to Hans').fill('Try ag');
  await hans.hook('UserPromptSubmit', { prompt: 'Again' });
  await textOf(tab.card('has failed')).toContain('This no longer needs you');
  expect(await tab.page.getByLabel('Write to Hans').inputValue()).toBe('Try ag');
  await tab.page.getByLabel('Write to Hans').fill('');
  await textOf(tab.needs).not.toContain('has failed');
});

test('the page says so for as long as config.json cannot be read', async ({ world, open }) => {
  const { page } = await open();
  writeFileSync(`${world.store}/config.json`, '{"saveCopies": false,}');
  const alert = page.getByRole('alert');
  await textOf(alert).toContain('no prompt is kept');
  writeConfig(world, {});
  await alert.waitFor({ state: 'detached' });
});

test('status, Needs you and the digest list the same things', async ({ world, open }) => {
  const hans = await hooked(world);
  await hans.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'npm publish' } });
  const friedrich = await world.agent();
  await friedrich.send('Which currency?', { to: ['Human'] });
  await world.cli(['task', 'add', 'Write the schema']);
  await world.cli(['task', 'add', 'Build the API', '--after', 'T1']);
  await world.cli(['task', 'cancel', 'T1']);
  await friedrich.call('task', { action: 'add', title: 'Get the key', to: 'Human' });
  expect((await world.cli(['status'])).split('\n\n')[1].split('\n')).toEqual([
    'Needs you:',
    expect.stringMatching(/^- Hans .* blocked/),
    expect.stringMatching(/^- T2 \(cannot start/),
    '- T3 (ready, for Human): "Get the key"',
    expect.stringMatching(/^- Friedrich wrote to you/),
  ]);
  const same =
    /Hans waits at a permission prompt[\s\S]*T2 waits for you: Build the API[\s\S]*T3 waits[\s\S]*Friedrich wrote to you/;
  const tab = await openNeeds(open);
  await textOf(tab.needs).toMatch(same);
  expect(await tab.needs.getByRole('listitem').count()).toBe(4);
  await tab.needs.getByRole('link', { name: 'Open the tasks' }).first().click();
  await tab.page.getByRole('link', { name: 'Digest' }).click();
  await textOf(tab.region('Digest')).toMatch(same);
  expect(await tab.region('Waiting for you').getByRole('listitem').count()).toBe(4);
});
