import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { allWork } from '../../../src/journal/work.js';
import { aMinutePasses, authors, CHECK, cartWith, journalOf, LOG, losses, shop } from '../../support/scenes.js';
import { test } from '../../support/test.js';
import { opaque, replacing, shell, worker } from '../../support/work.js';

const prompt = (agent) => agent.hook('UserPromptSubmit', { prompt: 'Go on' });

test("a script that names a file is its sure author, a generator a probable one, and the rest is the person's", async ({
  live,
  world,
}) => {
  const { hans } = await shop(live, () => shell(world, 'echo early > before.txt', world.repository()));
  await hans.replace(...CHECK);
  await hans.run(`python3 -c "open('short.ts', 'w').write('x')"`);
  await hans.run('echo made > redirected.ts');
  await hans.script('echo made > generated.ts; echo SECRET=1 > .env');
  shell(world, 'echo "// mine" >> tax.ts');
  await prompt(hans);
  expect(await authors(world)).toEqual({
    'before.txt': 'Human',
    'cart.ts': 'Hans',
    'short.ts': 'Hans',
    'redirected.ts': 'Hans',
    'generated.ts': 'Hans?',
    'tax.ts': 'Human',
  });
});

test("a peer's script during a test run is the peer's, and the person's save is only probably the runner's", async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await shop(live);
  await hans.during('npm test', async () => {
    await friedrich.replace(...LOG);
    await friedrich.script('echo made > generated.ts');
    shell(world, 'sleep 0.05; echo "// mine" >> tax.ts');
  });
  expect(await authors(world)).toEqual({ 'cart.ts': 'Friedrich', 'generated.ts': 'Friedrich?', 'tax.ts': 'Hans?' });
});

test('a change late in a long call is only probable, though its script names the file', async ({ live, world }) => {
  const { hans } = await shop(live);
  await hans.during(`${replacing(...CHECK)}\nnpm test`, async () => {
    await aMinutePasses(world);
    shell(world, replacing(...LOG));
  });
  expect(await authors(world)).toEqual({ 'cart.ts': 'Hans?' });
});

test.for([
  ['a peer', ({ friedrich }) => friedrich.replace(...LOG), /^Friedrich\??$/],
  ['the person', (_, world) => aMinutePasses(world).then(() => shell(world, replacing(...LOG))), /^Human\?$/],
])('an edit that was refused or failed is not the author of what %s writes', async ([, act, by], { live, world }) => {
  const agents = await shop(live);
  const tool_input = { file_path: 'cart.ts', old_string: CHECK[1], new_string: CHECK[2] };
  await agents.hans.hook('PreToolUse', { tool_name: 'Edit', tool_input });
  await act(agents, world);
  expect(await agents.hans.news()).toBe('');
  expect((await authors(world))['cart.ts']).toMatch(by);
});

test("an `ls` that ends while a formatter runs does not make the formatter's change another's", async ({
  live,
  world,
}) => {
  const { friedrich } = await shop(live);
  const hans = await live.startSession('codex');
  const call = (event, tool_use_id, command) =>
    hans.hook(event, { tool_name: 'Bash', tool_use_id, tool_input: { command } });
  await call('PreToolUse', 'format', 'npm run format');
  await call('PreToolUse', 'list', 'ls');
  await call('PostToolUse', 'list', 'ls');
  await friedrich.run('ls');
  shell(world, "sed -i 's/;$//' cart.ts");
  await call('PostToolUse', 'format', 'npm run format');
  expect((await authors(world))['cart.ts']).toMatch(/^(?!Human|Friedrich)\w+\?$/);
});

test('two subagents that run at once each have their own work', async ({ live, world }) => {
  const { hans } = await shop(live);
  const [one, two] = [hans.subagent('one'), hans.subagent('two')];
  const { told } = await one.during(replacing(...CHECK), async () => {
    await two.replace('tax.ts', '19', '7');
    shell(world, replacing(...CHECK));
  });
  expect(await authors(world)).toEqual({ 'cart.ts': 'Hans/one', 'tax.ts': 'Hans/two' });
  expect(told + (await hans.news())).toBe('');
});

test('a claim gives files only to an agent without hooks, beside which nothing is surely the person’s', async ({
  live,
  world,
}) => {
  const { hans } = await shop(live);
  await (await hans.connect()).call('claim', { resources: ['cart.ts'] });
  const unhooked = await live.agent();
  await unhooked.call('claim', { resources: ['tax.ts'] });
  shell(world, 'echo "// more" | tee -a cart.ts tax.ts');
  await prompt(hans);
  expect(await authors(world)).toEqual({ 'cart.ts': 'Human?', 'tax.ts': `${unhooked.name}?` });
});

test("beside a background job, a change is only probably the person's", async ({ live, world }) => {
  const { hans } = await shop(live);
  await hans.during('npm run watch &', () => {});
  shell(world, 'echo built > out.js');
  await prompt(hans);
  expect(await authors(world)).toEqual({ 'out.js': 'Human?' });
});

const UPSTREAM = `git worktree add -qb upstream ../upstream; (cd ../upstream; echo "// theirs" >> cart.ts; git commit -qam up)`;

test.for([
  ['a rename', ['mv cart.ts basket.ts'], 'basket.ts'],
  ['a stash and its pop', ['git stash -q', 'git stash pop -q']],
  ['an undone commit', ['git commit -qam wip', 'git reset -q HEAD~1']],
  ['a formatter', [`sed -i "s/\\"/'/g; s/;$//; s/^  /\\t/" cart.ts`]],
  ['a change of branch', ['git switch -qc other', 'git switch -q main']],
  ['a rebase that stashes it', [`${UPSTREAM}; git rebase -q --autostash upstream`]],
  ['a move to another file', ['grep "no item" cart.ts >> tax.ts; git checkout cart.ts'], 'tax.ts'],
  ['a sorting of the lines', ['sort -o cart.ts cart.ts']],
  ['a change of line endings', ["sed -i 's/$/\\r/' cart.ts"]],
  ["a peer's commit of another file", ['echo more >> tax.ts; git commit -qm tax tax.ts']],
])('work keeps its author through %s', async ([, scripts, path = 'cart.ts'], { live, world }) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  for (const script of scripts) await friedrich.script(script);
  expect((await authors(world))[path].split(' ')).toContain('Hans');
  expect([await hans.news(), await losses(world)]).toEqual(['', []]);
});

test("work builds on another's when it rewrites that author's line, and not when it lies elsewhere", async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await shop(live);
  const bases = async () => allWork((await journalOf(world)).tables).find(({ by }) => by === 'Friedrich').buildsOn;
  await hans.replace(...CHECK);
  await friedrich.replace(...LOG);
  expect(await bases()).toEqual([]);
  await friedrich.replace('cart.ts', 'no item', 'an item is needed');
  expect(await bases()).toEqual(['Hans']);
});

test("a commit of one author's lines leaves the other's", async ({ live, world }) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  await friedrich.replace(...LOG);
  expect(await authors(world)).toEqual({ 'cart.ts': 'Friedrich Hans' });
  writeFileSync(`${world.root}/own`, cartWith(CHECK));
  const stage = 'git update-index --cacheinfo 100644,$(git hash-object -w ../own),cart.ts';
  await hans.run(opaque(world, `${stage}; git commit -qm check`));
  expect(await authors(world)).toEqual({ 'cart.ts': 'Friedrich' });
});

test('work outlives its session, and a session that takes the agent over is told that it is probably its own', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  await hans.hook('SessionEnd');
  await prompt(friedrich);
  expect(await authors(world)).toEqual({ 'cart.ts': 'Hans' });
  const next = await worker(live, { env: { AGENT_MESSAGING_NAME: 'Hans' } });
  expect(next.started.context).toContain('cart.ts. It now counts as probably yours');
  expect(await authors(world)).toEqual({ 'cart.ts': 'Hans?' });
});

test('blocks that end like the lines before them keep all their lines through a stash', async ({ live, world }) => {
  const block = (name) => `  if (${name}) {\n    ${name}.run();\n  }\n\n`;
  const { hans, friedrich } = await shop(live, () => {
    writeFileSync(`${world.project}/cart.ts`, `function all() {\n  start();\n${block('old')}  end();\n}\n`);
    world.repository();
  });
  await hans.replace('cart.ts', '  start();', `${block('first')}  start();`);
  await friedrich.replace('cart.ts', '  end();', `${block('last')}  end();`);
  for (const command of ['git stash', 'git stash pop']) {
    shell(world, command);
    await prompt(hans);
  }
  expect(await authors(world)).toEqual({ 'cart.ts': 'Friedrich Hans' });
});
