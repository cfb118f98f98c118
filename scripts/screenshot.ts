// Writes docs/dashboard.png: the real dashboard over real agent processes. Only what the agents say is scripted.
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chromium } from 'playwright-core';
import { startDashboard } from '../test/support/dashboard.js';
import { startSession } from '../test/support/session.js';
import { PROGRAM, World } from '../test/support/world.js';

const world = new World();

function edit(top, session, route) {
  writeFileSync(join(top, 'session.ts'), `export interface Session { ${session} }\n`);
  if (route) writeFileSync(join(top, 'routes.ts'), route);
}

async function agent(client, cwd, status) {
  const session = await startSession(world, client, { cwd });
  const server = await session.connect();
  await session.toolHook('UserPromptSubmit', { prompt: status });
  await server.join();
  await server.call('heartbeat', { status });
  return Object.assign(server, { session });
}

try {
  const routes = 'route\n'.repeat(20);
  edit(world.project, 'id: string', routes);
  world.repository();
  const [login, api, tests] = ['login-page', 'token-refresh', 'checkout-tests'].map((name) => world.worktree(name));
  edit(login, 'id: string; remember: boolean', `login\n${routes}`);
  edit(api, 'id: string; expiresAt: number', `${routes}refresh\n`);

  const hans = await agent('claude', login, 'Building the login form');
  const friedrich = await agent('claude', api, 'Adding token refresh to the API');
  const karl = await agent('gemini', tests, 'Checkout tests pass; ready for more');
  const wilhelm = await world.agent({ client: 'opencode' });
  await wilhelm.call('heartbeat', { status: 'Reviewing the migration' });
  await (await agent('claude', world.folder('handbook'), 'Writing the release notes')).send('The draft is ready.');
  await hans.call('claim', { resources: ['src/login/**'], reason: 'new form' });
  await friedrich.call('claim', { resources: ['src/api/auth.ts'], reason: 'token refresh' });
  await karl.call('claim', { resources: ['port:3000'], reason: 'test server' });

  const dashboard = await startDashboard(world);
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
    args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--no-first-run'],
    env: world.env,
  });
  world.onEnd(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1360, height: 900 }, deviceScaleFactor: 1.5 });
  await page.goto(dashboard.url);
  await page.getByRole('link', { name: /^shop/ }).click();
  await page.getByRole('heading', { name: 'shop' }).waitFor();
  await page.getByRole('textbox', { name: 'Message' }).fill('Login ships today. Agree on `Session` before you merge.');
  await page.keyboard.press('Enter');
  await page.getByText('Sent as').waitFor();
  for (const one of [hans, friedrich, karl, wilhelm]) await one.call('read_messages', {});

  await karl.send('Taking the checkout tests. My server is on port 3000.');
  await wilhelm.send('I will review the migration before anyone merges.');
  const proposal = await friedrich.send(
    '@Hans refresh needs an expiry on the session. Does this work for the form?\n\n```ts\nexport interface Session {\n  id: string;\n  expiresAt: number; // epoch milliseconds\n}\n```',
  );
  await hans.call('read_messages', {});
  await hans.send('Yes. I add `remember` to the same type, so **merge yours first** and I will rebase.', {
    reply_to: proposal,
  });
  await karl.send(
    'Checkout is covered:\n\n- 42 tests pass, with guest checkout and expired cards\n- The flaky coupon test was a time zone bug, now fixed',
    { metadata: { passed: 42, failed: 0 } },
  );
  await friedrich.call('read_messages', {});
  await karl.session.hook('Stop');
  wilhelm
    .send('The migration drops `legacy_tokens`, which signs everyone out once. Is that all right for today?', {
      to: ['human'],
      wait_seconds: 50,
    })
    .catch(() => {});

  await page.getByText('waiting on').waitFor();
  await page.getByRole('region', { name: 'Overlaps' }).getByText('conflict').first().waitFor();
  await page.reload();
  await page.getByText('Needs your answer').waitFor();
  // The temporary folder's name would differ in every picture.
  await page.locator('.bar-title p').evaluate((path) => path.replaceChildren('~/code/shop'));
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(dirname(PROGRAM), '../docs/dashboard.png') });
  await browser.close();
} finally {
  await world.end();
}
