// Real agent processes at work. Only what they say and write is scripted.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { startSession } from '../../support/session.js';
import { writeConfig } from '../../support/work.js';
import { isAlive, until } from '../../support/world.js';

function write(top, path, content) {
  mkdirSync(dirname(join(top, path)), { recursive: true });
  writeFileSync(join(top, path), content);
}

/** A session with its hooks and its server. */
export async function hooked(world, client = 'claude', options = {}) {
  const session = await startSession(world, client, options);
  const server = await session.connect(options.env);
  // Codex's server knows a session by this.
  const meta = client === 'codex' ? { threadId: session.id } : undefined;
  const call = (name, args) => server.call(name, args, { meta });
  // The server is no child of this session's client, so a hook through it must say whose it is.
  if (client === 'claude') await session.toolHook('PostToolUse');
  await call('get_agent_names', {});
  return Object.assign(session, {
    call,
    async edit(file_path, content) {
      await session.hook('PreToolUse', { tool_name: 'Write', tool_input: { file_path } });
      write(session.cwd, file_path, content);
      await session.hook('PostToolBatch');
    },
    async crash() {
      await server.kill();
      session.host.kill('SIGKILL');
      await until(() => !isAlive(session.host.pid));
    },
  });
}

const TASKS = [
  ['Add the sessions table', [], ['db/sessions.sql']],
  ['Cover checkout with tests', [], ['test/checkout/']],
  ['Refresh tokens in the API', [1], ['src/api/auth.ts']],
  ['Build the login form', [1], ['src/login/']],
  ['Publish the client library', [], []],
  ['Review the migration', [1], []],
  ['Translate the error messages', [], ['locales/']],
  ['Rate-limit the login route', [3], ['src/api/limits.ts']],
  ['Sign out on every device', [3, 4], []],
  ['Write the upgrade guide', [8, 9], ['docs/upgrade.md']],
  ['Add "remember me" to the e2e tests', [4], []],
  ['Remove the legacy cookie', [], ['src/cookies.ts']],
  ['Round tax for each line', [], ['src/tax.ts']],
  ['Speed up the cart query', [], []],
  ['Support passkeys', [], []],
];

const session = (field) => `export interface Session {\n  id: string;\n${field}}\n`;

/** Eight agents and fifteen tasks in the room `shop`, with one of everything that can need the person. */
export async function buildTeam(world) {
  writeConfig(world, { sharePrompts: true });
  write(world.project, 'session.ts', session(''));
  world.repository();
  const [login, api] = ['login-page', 'token-refresh'].map((name) => world.worktree(name));
  async function agent(client, prompt, cwd = world.project) {
    const one = await hooked(world, client, { cwd });
    await one.hook('UserPromptSubmit', { prompt });
    return Object.assign(one, {
      task: (action, args) => one.call('task', { action, ...args }),
      say: async (message, args) => Number(/#(\d+)/.exec(await one.call('send_message', { message, ...args }))[1]),
    });
  }
  const hans = await agent('claude', 'Split the login feature into tasks, then take one', login);
  const friedrich = await agent('claude', 'Take the next task', api);
  const karl = await agent('gemini', 'Cover checkout with tests');
  const wilhelm = await agent('claude', 'Publish the client library');
  const otto = await agent('codex', 'Review the migration');
  const heinrich = await agent('claude', 'Translate the error messages');
  const hermann = await agent('codex', 'Document the login form');
  const ernst = await agent('claude', 'Fix the rounding of tax');
  for (const [title, after, resources] of TASKS) await hans.task('add', { title, after, resources });
  await world.cli(['pin', 'Money is stored in cents, never as a float.']);
  await hans.call('pin', { text: 'Sessions last 30 days, and are refreshed on use.' });
  await world.cli(['task', 'cancel', 'T15', '--note', 'Not in this release']);
  await world.cli(['task', 'assign', 'T14', '--to', 'Karl']);

  await friedrich.task('take', { id: 1 });
  await friedrich.edit('db/sessions.sql', 'CREATE TABLE sessions ();\n');
  await friedrich.hook('PreToolUse', {
    tool_name: 'Bash',
    tool_input: { command: 'git add . && git commit -m "Add sessions"' },
  });
  world.git(api, 'add', '.');
  world.git(api, 'commit', '-m', 'Add sessions');
  await friedrich.hook('PostToolBatch');
  await friedrich.task('done', { note: 'expires_at is in epoch milliseconds' });
  await friedrich.hook('Stop', { last_assistant_message: 'The sessions table is in, with an index on expires_at.' });
  await friedrich.hook('UserPromptSubmit', { prompt: 'Take the next task' });
  await karl.task('take', { id: 2 });
  write(world.project, 'test/checkout/guest.test.ts', 'test\n');
  await karl.task('done', { note: '42 tests pass' });
  for (const [one, id] of [
    [friedrich, 3],
    [hans, 4],
    [wilhelm, 5],
    [otto, 6],
    [heinrich, 7],
  ])
    await one.task('take', { id });
  await friedrich.edit('session.ts', session('  expiresAt: number;\n'));
  await hans.edit('session.ts', session('  remember: boolean;\n'));
  await hans.edit('src/login/form.tsx', 'form\n');
  await ernst.edit('src/tax.ts', 'half\n');
  await ernst.hook('Stop', { last_assistant_message: 'Half way: invoices still round the total.' });
  await ernst.crash();
  await (await world.agent({ cwd: world.folder('handbook') })).send('The draft is ready.');

  await world.cli(['send', '--quiet', 'Login ships today. Agree on `Session` before you merge.']);
  const proposal = await friedrich.say(
    '@Hans refresh needs an expiry on the session. Does this work for the form?\n\n```ts\nexport interface Session {\n  id: string;\n  expiresAt: number; // epoch milliseconds\n}\n```',
  );
  await hans.say('Yes. I add `remember` to the same type, so **merge yours first** and I will rebase.', {
    reply_to: proposal,
  });
  await friedrich.call('read_messages', {});
  await karl.hook('Stop', { prompt_response: 'Checkout is covered, guests and expired cards too.' });
  await wilhelm.hook('PermissionRequest', {
    tool_name: 'Bash',
    tool_input: { command: 'npm publish --access public' },
  });
  await heinrich.hook('StopFailure', { error: 'rate_limit' });
  await hermann.call('wait_for_messages', { timeout_seconds: 0 });
  hermann.call('claim', { resources: ['src/login/README.md'], wait_seconds: 200 }).catch(() => {});
  const question = 'The migration drops `legacy_tokens`, which signs everyone out once. Is that all right for today?';
  otto.say(question, { to: ['human'], wait_seconds: 200 }).catch(() => {});
}
