// Plays the getting-started page with real processes. After a change of wording, `npx vitest run test/docs --update` renews its output.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { startSession } from '../support/session.js';
import { sqliteTest } from '../support/test.js';
import { shell, worker } from '../support/work.js';
import { PROGRAM, until } from '../support/world.js';

async function play(world) {
  const blocks = {};
  const type = (...lines) => lines.map((line) => `$ ${line}\n${shell(world, `${line} 2>&1`).stdout}`).join('');
  async function start(prompt) {
    const session = await worker({ world, startSession: (client) => startSession(world, client) });
    await session.connect();
    await session.toolHook('UserPromptSubmit', { prompt });
    return session;
  }
  for (const name of ['cart.ts', 'prices.ts']) writeFileSync(`${world.project}/${name}`, 'export {};\n');
  writeFileSync(`${world.project}/config.ts`, "export const currency = 'EUR';\n");
  world.repository();
  shell(world, 'git config user.name test; git config user.email test@example.invalid');

  blocks.setup = type('agent-messaging setup claude --rooms repository');
  const hans = await start('Add a discount to the cart');
  const friedrich = await start('Show prices with tax');
  blocks.who = type('agent-messaging who');
  blocks.briefing = friedrich.started.context;

  await hans.hook('UserPromptSubmit', { prompt: 'Add a discount to the cart' });
  const asking = friedrich.server.call('send_message', {
    message: 'Are prices in cents?',
    to: ['Hans'],
    wait_seconds: 60,
  });
  blocks.question = await until(() => hans.news());
  await hans.server.send('Yes, always.', { reply_to: Number(/^#(\d+)/m.exec(blocks.question)[1]) });
  blocks.answer = await asking;

  await hans.edit('cart.ts', 'export const discount = 10;\n');
  await hans.hook('Stop', { last_assistant_message: 'The discount is in.' });
  blocks.send = type('agent-messaging send "@Hans please round down"');
  await hans.hook('UserPromptSubmit', { prompt: 'Take the next task' });

  await friedrich.edit('prices.ts', 'broken\n');
  blocks.denial = (await friedrich.run('git reset --hard')).denial;
  await friedrich.run('git checkout prices.ts');

  async function typeAs(agent, line) {
    let shown = '';
    await agent.during(line, () => {
      shown = type(line);
    });
    return shown;
  }
  await hans.replace('config.ts', 'export', 'export const maxDiscount = 50;\nexport');
  await friedrich.replace('config.ts', "'EUR';\n", "'EUR';\nexport const taxRate = 19;\n");
  blocks.diff = type('agent-messaging diff --agent Friedrich');
  blocks.commits =
    (await typeAs(friedrich, 'agent-messaging commit --agent Friedrich -m "Add the tax rate"')) +
    (await typeAs(hans, 'agent-messaging commit --agent Hans -m "Limit the discount" config.ts'));
  blocks.log = type('git log -2 --reverse --format=%s -U0');

  blocks.add = type(
    'agent-messaging task add "Finish the discount" --resources cart.ts',
    'agent-messaging task add "Show it on the invoice" --after T1',
  );
  blocks.take = await hans.server.call('task', { action: 'take' });
  await friedrich.server.call('task', { action: 'take' });
  await friedrich.hook('Stop', { last_assistant_message: 'No task is ready yet.' });
  await hans.run('git commit -m "Add a discount" cart.ts');
  await hans.server.call('task', { action: 'done', note: 'The discount is in percent' });
  await hans.hook('Stop', { last_assistant_message: 'T1 is done and committed.' });
  const wake = await friedrich.hook('FileChanged');
  expect(wake.code).toBe(2);
  blocks.offer = (await friedrich.hook('UserPromptSubmit', { prompt: wake.stderr })).context;
  await friedrich.server.call('task', { action: 'take' });
  await friedrich.hook('PermissionRequest', { tool_name: 'Bash', tool_input: { command: 'npm install pdfkit' } });
  blocks.status = type('agent-messaging status');
  return blocks;
}

const COMMITS = ['8d41b7e05c2f9a63e1d07b4c58a2f6913e0c7d25', 'c07e5a19d3b8426f0a9e71c5d24b83f6a1e9075b'];

/** What differs from run to run. */
const steady = (world, text) =>
  text
    .trimEnd()
    .replaceAll(`node ${PROGRAM}`, 'agent-messaging')
    .replaceAll(world.project, '/home/me/shop')
    .replaceAll(world.home, '/home/me')
    .replace(/\d{4}-\d\d-\d\d \(UTC.\d\d:\d\d\)/g, '2026-12-25 (UTC+01:00)')
    .replace(/\d\d:\d\d:\d\d/g, '10:30:00')
    .replace(/^ {4}(\d{4}-\d\d-\d\d )?\d\d:\d\d /gm, '    10:30 ')
    .replace(/^Committed: \w+(.*?)^Committed: \w+/ms, `Committed: ${COMMITS[0]}$1Committed: ${COMMITS[1]}`)
    .replace(/\d+ seconds?/g, '20 seconds')
    .replace(/commit [0-9a-f]{10}/g, 'commit 3f9c2a71be');

async function expectPage(world, page, blocks) {
  const file = new URL(page, import.meta.url).pathname;
  const left = [...blocks];
  const text = readFileSync(file, 'utf8').replace(
    /^```text\n.*?^```$/gms,
    () => `\`\`\`text\n${steady(world, left.shift())}\n\`\`\``,
  );
  expect(left).toEqual([]);
  await expect(text).toMatchFileSnapshot(file);
}

sqliteTest(
  'the getting-started page and the README show what really happens',
  async ({ world }) => {
    const blocks = await play(world);
    await expectPage(world, '../../docs/getting-started.md', Object.values(blocks));
    await expectPage(world, '../../README.md', [blocks.diff + blocks.commits + blocks.send]);
  },
  120_000,
);
