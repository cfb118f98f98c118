import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { aMinutePasses, authors, CART, CHECK, cartWith, LOG, losses, shop, WIPE } from '../../support/scenes.js';
import { test } from '../../support/test.js';
import { follow, offerIn, opaque, replacing, sharedCheckout, shell, textOf, worker } from '../../support/work.js';

test("all that a script wipes comes back, the person's too, and each loss is told once", async ({ live, world }) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  await hans.script('echo made > generated.ts');
  shell(world, 'echo "// mine" >> tax.ts');
  const { told } = await friedrich.script(WIPE);
  expect(told).toContain("the user's uncommitted work in tax.ts");
  expect(told).not.toContain('cart.ts');
  const notice = await hans.news();
  expect(notice).toContain('Your uncommitted work in cart.ts, generated.ts was removed');
  expect((await hans.news()) + (await friedrich.news())).toBe('');
  expect(await losses(world)).toEqual(['Hans: cart.ts generated.ts', 'Human: tax.ts']);
  expect(await hans.run(`cd ..; ${offerIn(notice)}`)).toEqual({ told: '' });
  expect(await friedrich.run(`cd ..; ${offerIn(told)}`)).toEqual({ told: '' });
  expect(['cart.ts', 'generated.ts', 'tax.ts'].map((name) => textOf(world, name))).toEqual([
    cartWith(CHECK),
    'made\n',
    'export const rate = 19;\n// mine\n',
  ]);
  expect(await losses(world)).toEqual([]);
  expect(await authors(world)).toEqual({ 'cart.ts': 'Hans', 'generated.ts': 'Hans?', 'tax.ts': 'Human' });
  await friedrich.script(WIPE);
  expect(await hans.news()).toContain('was removed');
});

const COMMIT = 'git add -A; git commit -qm x';

test.for([
  ['its own script changes it', ({ hans }) => hans.script('echo more >> cart.ts; rm new.ts')],
  ['it discards it itself', ({ hans }) => hans.script(WIPE)],
  ['a peer edits another part of the file', ({ friedrich }) => friedrich.replace(...LOG)],
  ['a peer edits its line in place', ({ friedrich }) => friedrich.replace('cart.ts', 'no item', 'an item is needed')],
  ['the person adds to its file', 'echo more >> new.ts'],
  ['a peer formats it', ({ friedrich }) => friedrich.script(`sed -i "s/\\"/'/g; s/;$//; s/ throw/\\n    throw/" *.ts`)],
  ['a peer touches it', ({ friedrich }) => friedrich.script('touch *')],
  ['a peer renames it', ({ friedrich }) => friedrich.script('mv new.ts newer.ts; git mv cart.ts basket.ts')],
  [
    'it commits, and a peer then changes the file',
    async ({ hans, friedrich }) => [await hans.script(COMMIT), await friedrich.edit('cart.ts', 'later')][0],
  ],
  ['the person commits, and then changes the file', `${COMMIT}; echo later > cart.ts`],
  ['the person commits it on another branch', `git switch -qc x; ${COMMIT}; git switch -q main`],
  ['the person commits it after a touch-up', `sed -i 's/no item/item missing/' cart.ts; ${COMMIT}`],
  ['the person commits it under another name', `mv new.ts newer.ts; git mv cart.ts basket.ts; ${COMMIT}`],
  ['the person commits it reformatted', `sed -i "s/\\"/'/g; s/ throw/\\n    throw/" *.ts; ${COMMIT}`],
  ['it is stashed and put back', ({ friedrich }) => friedrich.script('git stash -uq; git stash pop -q')],
  [
    "a peer's script hides it for a while, and its own hook comes between",
    ({ hans, friedrich }, world) =>
      friedrich.during(opaque(world, ''), async () => {
        shell(world, 'git stash -uq');
        expect(await hans.news()).toBe('');
        shell(world, 'git stash pop -q');
      }),
  ],
])('an agent is told nothing when %s', async ([, act], { live, world }) => {
  const agents = await shop(live);
  await agents.hans.replace(...CHECK);
  await agents.hans.edit('new.ts', 'export const isNew = true;\n');
  await agents.hans.edit('large.txt', `${'x'.repeat(100_000)}\n`.repeat(30));
  if (typeof act === 'string') expect(shell(world, act).status).toBe(0);
  else expect(await act(agents, world)).toEqual({ told: '' });
  expect([await agents.hans.news(), await agents.friedrich.news(), await losses(world)]).toEqual(['', '', []]);
});

test('what the person removes from an agent that is alone is told to nobody, but can be had back', async ({
  live,
  world,
}) => {
  const hans = await worker(live, { cwd: world.repository() });
  await hans.edit('a.ts', 'mine');
  shell(world, WIPE);
  expect([await hans.news(), await losses(world)]).toEqual(['', []]);
  const [, number] = /Loss (\d+): work of Hans was rejected .*: a\.ts/.exec(await world.cli(['restore', '--list']));
  await world.cli(['restore', '--loss', number]);
  expect(textOf(world, 'a.ts')).toBe('mine');
});

test("an agent that is alone and discards the person's work is told afterwards", async ({ live, world }) => {
  const hans = await worker(live, { cwd: world.repository() });
  shell(world, 'echo mine > notes.txt');
  const { told } = await hans.run('git clean -fd');
  expect(told).toContain("You have removed the user's uncommitted work in notes.txt");
  expect(await losses(world)).toEqual(['Human: notes.txt']);
  follow(world, told);
  expect(textOf(world, 'notes.txt')).toBe('mine\n');
});

test.for(['merge', 'rebase', 'cherry-pick'])(
  'an agent that aborts its %s is not offered the conflict back',
  async (operation, { live, world }) => {
    const { hans } = await shop(live);
    const commit = (rate) => `echo "export const rate = ${rate};" > tax.ts; git commit -qam rate`;
    shell(world, `git switch -qc other; ${commit(7)}; git switch -q -; ${commit(21)}`);
    await hans.run(`git ${operation} other`);
    expect(textOf(world, 'tax.ts')).toContain('<<<<<<<');
    expect(await hans.run(`git ${operation} --abort`)).toEqual({ told: '' });
    expect(textOf(world, 'tax.ts')).toBe('export const rate = 21;\n');
  },
);

test('an agent that discards its own probable work is told which files went', async ({ live, world }) => {
  const { hans } = await shop(live);
  await hans.during('npm test', () => shell(world, 'echo mine > notes.txt'));
  const { told } = await hans.script(WIPE);
  expect(told).toMatch(/notes\.txt went with your command.*only probably yours/);
  follow(world, told);
  expect(textOf(world, 'notes.txt')).toBe('mine\n');
});

test.for([
  [
    'a peer that names the file',
    ({ friedrich }) => friedrich.run(`python3 -c "open('a.ts','w').write('other')"`),
    /a\.ts was removed by Friedrich\. To put/,
  ],
  ['a script', ({ friedrich }) => friedrich.script('git checkout a.ts'), /a\.ts was removed\. Unless/],
  ['the person', (_, world) => shell(world, 'git checkout a.ts'), /a\.ts was removed by the user\. Ask them/],
])('a loss by %s says who did it only if that is sure', async ([, act, wording], { live, world }) => {
  const agents = await sharedCheckout(live);
  await act(agents, world);
  expect(await agents.hans.news()).toMatch(wording);
});

test('only the 21 files that a script removed come back, not a later edit or a rejected one', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  shell(world, 'git checkout cart.ts');
  await hans.script('mkdir gen; for n in $(seq 21); do echo "part $n" > gen/$n.ts; done; echo first > last.ts');
  await friedrich.script('rm -r gen');
  shell(world, 'echo mine >> last.ts');
  expect(follow(world, await hans.news()).status).toBe(0);
  expect(readdirSync(`${world.project}/gen`)).toHaveLength(21);
  expect([textOf(world, 'last.ts'), textOf(world, 'cart.ts')]).toEqual(['first\nmine\n', CART]);
});

test.for([
  ['command', (hans) => hans.script('true'), cartWith(CHECK)],
  ['edit of that file', (hans) => hans.replace(...LOG), cartWith(CHECK, LOG)],
])("a loss just before the agent's own %s is still reported", async ([, act, whole], { live, world }) => {
  const { hans } = await shop(live);
  await hans.replace(...CHECK);
  shell(world, 'git checkout -q cart.ts');
  follow(world, (await act(hans)).told);
  expect(textOf(world, 'cart.ts')).toBe(whole);
});

test.for(['echo other > new.ts', 'rm new.ts'])(
  "a peer's script that does `%s` during the owner's test run is the owner's loss",
  async (script, { live, world }) => {
    const { hans, friedrich } = await sharedCheckout(live);
    const { told } = await hans.during('npm test', () => friedrich.script(script));
    expect(told).toContain('new.ts was removed');
    follow(world, told);
    expect(textOf(world, 'new.ts')).toContain('new by Hans\n');
  },
);

test("a test run that ends before the peer's script does still leaves the loss its owner's", async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: 'npm test' } });
  let told = '';
  await friedrich.during(opaque(world, ''), async () => {
    shell(world, WIPE);
    told = await hans.news();
  });
  expect(told + (await hans.news())).toContain('a.ts, new.ts was removed');
});

test.for([
  ['short', () => {}],
  ['long', aMinutePasses],
])("what the person removes during its agent's %s command can be had back", async ([, wait], { live, world }) => {
  const { hans } = await sharedCheckout(live);
  await hans.during('npm test', async () => {
    await wait(world);
    shell(world, WIPE);
  });
  const [, number] = /Loss (\d+): work of Hans/.exec(await world.cli(['restore', '--list']));
  await world.cli(['restore', '--loss', number]);
  expect([textOf(world, 'a.ts'), textOf(world, 'new.ts')]).toEqual(['by Hans\n', 'new by Hans\n']);
});

test('after a rewind, a peer gets back its own lines only, and the rewound agent is at most told to ask', async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  await friedrich.replace(...LOG);
  writeFileSync(`${world.project}/cart.ts`, CART);
  expect((await hans.hook('UserPromptSubmit', { prompt: 'Try again' })).context).toMatch(/by the user\. Ask them/);
  await friedrich.run(offerIn(await friedrich.news()));
  expect(textOf(world, 'cart.ts')).toBe(cartWith(LOG));
  expect([await hans.news(), await authors(world)]).toEqual(['', { 'cart.ts': 'Friedrich' }]);
});

test("a peer that writes a file back as it had read it takes the owner's lines, and both survive the restore", async ({
  live,
  world,
}) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  writeFileSync(`${world.root}/stale`, cartWith(LOG));
  await friedrich.script('cp ../stale cart.ts');
  await hans.run(offerIn(await hans.news()));
  expect(textOf(world, 'cart.ts')).toBe(cartWith(CHECK, LOG));
  expect([await friedrich.news(), await losses(world)]).toEqual(['', []]);
});

test("one subagent's reset is a loss to its sibling", async ({ live, world }) => {
  const { hans } = await shop(live);
  await hans.subagent('one').replace(...CHECK);
  await hans.subagent('two').script(WIPE);
  follow(world, await hans.news());
  expect(textOf(world, 'cart.ts')).toBe(cartWith(CHECK));
});

test('a loss stays open after both agents have left, until the person dismisses it', async ({ live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await hans.hook('SessionEnd');
  const { told } = await friedrich.script(WIPE);
  expect(told).toContain("Hans's uncommitted work in a.ts, new.ts");
  await friedrich.hook('SessionEnd');
  expect(await losses(world)).toEqual(['Hans: a.ts new.ts']);
  await world.cli(['restore', '--dismiss', /--loss (\d+)/.exec(told)[1]]);
  expect(await losses(world)).toEqual([]);
  follow(world, told);
  expect(textOf(world, 'a.ts')).toBe('by Hans\n');
});

test('what a peer removed just before it was killed is still told', async ({ live, world }) => {
  const { hans, friedrich } = await sharedCheckout(live);
  await friedrich.hook('PreToolUse', { tool_name: 'Bash', tool_input: { command: opaque(world, '') } });
  shell(world, WIPE);
  await new Promise((resume) => friedrich.host.on('exit', resume).kill('SIGKILL'));
  expect(await hans.news()).toContain('a.ts, new.ts was removed');
});

test("the person's stash is a loss only until it is popped", async ({ live, world }) => {
  const { hans } = await sharedCheckout(live);
  shell(world, 'git stash -uq');
  expect(await hans.news()).toContain('Ask them before');
  shell(world, 'git stash pop -q');
  await hans.hook('UserPromptSubmit', { prompt: 'Go on' });
  expect([await losses(world), await authors(world)]).toEqual([[], { 'a.ts': 'Hans', 'new.ts': 'Hans' }]);
});

test('of work that was committed in part, only the rest is lost', async ({ live, world }) => {
  const { hans, friedrich } = await shop(live);
  await hans.replace(...CHECK);
  await hans.replace(...LOG);
  writeFileSync(`${world.root}/part`, cartWith(CHECK));
  await friedrich.script('cp ../part cart.ts; git commit -qam part');
  follow(world, await hans.news());
  expect(textOf(world, 'cart.ts')).toBe(cartWith(CHECK, LOG));
});

test('a loss is told before the first commit too', async ({ live, world }) => {
  const { hans, friedrich } = await shop(live, () => world.git(world.project, 'init'));
  await hans.edit('new.ts', 'new by Hans\n');
  await friedrich.script('rm new.ts');
  follow(world, await hans.news());
  expect(textOf(world, 'new.ts')).toBe('new by Hans\n');
});

test('an ignored file is saved only before a command that is seen to remove it', async ({ live, world }) => {
  shell(world, 'echo .env > .gitignore; echo KEY=1 > .env');
  const hans = await worker(live, { cwd: world.repository() });
  await hans.script('true');
  expect(await world.cli(['restore', '--list'])).not.toContain('.env');
  await hans.run('git clean -fdx');
  await world.cli(['restore', '.env']);
  expect(textOf(world, '.env')).toBe('KEY=1\n');
});

test('work in a submodule is told and restored', async ({ live, world }) => {
  writeFileSync(`${world.folder('library')}/cart.ts`, CART);
  const add = ['-c', 'protocol.file.allow=always', 'submodule', 'add', world.repository(`${world.root}/library`)];
  const { hans, friedrich } = await shop(live, () => world.git(world.repository(), ...add));
  await hans.replace('library/cart.ts', ...CHECK.slice(1));
  await friedrich.script('git submodule update --force');
  const notice = await hans.news();
  expect(notice).toContain('library/cart.ts was removed');
  follow(world, notice);
  expect(textOf(world, 'library/cart.ts')).toBe(cartWith(CHECK));
});

test('work in a worktree that is removed is listed, and can be read', async ({ live, world }) => {
  const { friedrich } = await shop(live);
  const top = world.worktree('feature');
  const third = await worker(live, { cwd: top });
  await third.run(replacing(...CHECK));
  await third.hook('SessionEnd');
  await friedrich.script(`git worktree remove --force ${top}`);
  expect(existsSync(top)).toBe(false);
  expect(await world.cli(['restore', '--list'])).toMatch(/Loss 1: .* was removed .*feature\/cart\.ts/);
  expect(await world.cli(['restore', '--loss', '1', '--print', `${top}/cart.ts`])).toBe(cartWith(CHECK));
});

test("an agent that stashes the person's lines with its own is told to pop them, and the pop works", async ({
  live,
  world,
}) => {
  writeFileSync(`${world.project}/cart.ts`, CART);
  const hans = await worker(live, { cwd: world.repository() });
  await hans.replace(...CHECK);
  writeFileSync(`${world.project}/cart.ts`, cartWith(CHECK, LOG));
  const { told } = await hans.run('git stash');
  expect(told).toMatch(/the user's uncommitted work in cart.ts in the stash\..*: git stash pop$/m);
  expect(await hans.run('git stash pop')).toEqual({ told: '' });
  expect([textOf(world, 'cart.ts'), await losses(world)]).toEqual([cartWith(CHECK, LOG), []]);
});

test('a deletion beside its own reformatting is lost with it', async ({ live, world }) => {
  const { hans } = await shop(live);
  await hans.script('sed -i "s/;$//; s/{$/{ /" cart.ts');
  await hans.replace('cart.ts', '  return items.length\n', '');
  shell(world, WIPE);
  expect(await hans.news()).toContain('Your uncommitted work in cart.ts was removed by the user');
});
