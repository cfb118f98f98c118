import { existsSync } from 'node:fs';
import { expect } from 'vitest';
import { addTools, gate, HOOK_RUNNERS, repositoryWithHooks } from '../support/commit-hooks.js';
import { authors, CHECK, cartWith, LOG, losses, shop } from '../support/scenes.js';
import { test } from '../support/test.js';
import { follow, shell, textOf } from '../support/work.js';
import { until } from '../support/world.js';

const UNTIDY = [
  'cart.ts',
  '  return items.length;',
  "  const prices = items.map(item => { return {net: item.net, gross: item.gross, currency: 'EUR', isRoundedToCents: true} })\n  return items.length;",
];

test("prettier leaves a peer's lines the peer's, and they come back after a reset", async ({ live, world }) => {
  addTools(world);
  const { hans, friedrich } = await shop(live);
  await hans.replace(...UNTIDY);
  await hans.edit('new.ts', "export const names = ['a',\n'b']\n");
  expect(await friedrich.run('prettier --write cart.ts new.ts')).toEqual({ told: '' });
  const formatted = textOf(world, 'cart.ts');
  expect(formatted).toContain('currency: "EUR",\n');
  expect([await hans.news(), await authors(world)]).toEqual(['', { 'cart.ts': 'Hans', 'new.ts': 'Hans' }]);
  await friedrich.script('git checkout .');
  follow(world, await hans.news());
  expect(textOf(world, 'cart.ts')).toBe(formatted);
});

/** Commits what is staged, and runs `meanwhile` in the middle of the hook. Returns the exit code. */
async function commit(world, { reached, open }, meanwhile) {
  const { done, output } = world.start(['commit', '-m', 'Tax'], { command: ['git'] });
  await until(() => existsSync(reached), 'the hook').catch(() => expect.fail(output.stderr));
  await meanwhile();
  open();
  return (await done).code;
}

const COMMITTERS = {
  'a peer': async (friedrich, act) => expect(await friedrich.during('git commit -m Tax', act)).toEqual({ told: '' }),
  "a peer's script": async (friedrich, act) => expect(await friedrich.during('make commit', act)).toEqual({ told: '' }),
  'the person': (_, act) => act(),
};
const CASES = HOOK_RUNNERS.flatMap((runner) => Object.keys(COMMITTERS).map((who) => [runner, who]));

/** Friedrich has staged lines in cart.ts. Both runners hide the lines that Hans then adds there. */
async function stagedShop(live, runner, task = 'prettier --write') {
  const { world } = live;
  const held = gate(world);
  const agents = await shop(live, () => repositoryWithHooks(world, runner, [held.task, task]));
  await agents.friedrich.replace(...LOG);
  await agents.friedrich.run('git add cart.ts');
  await agents.hans.edit('new.ts', 'export const isNew = true;\n');
  return { ...agents, held };
}

test.for(CASES)('work that %s hides while %s commits is no loss', async ([runner, who], { live, world }) => {
  const { hans, friedrich, held } = await stagedShop(live, runner);
  await COMMITTERS[who](friedrich, async () => {
    await hans.replace(...CHECK);
    const code = await commit(world, held, async () => {
      expect(textOf(world, 'cart.ts')).toBe(cartWith(LOG));
      expect(await hans.news()).toBe('');
      expect(await hans.run('echo more > other.txt')).toEqual({ told: '' });
      expect(await losses(world)).toEqual([]);
    });
    expect(code).toBe(0);
  });
  expect([await hans.news(), await friedrich.news(), await losses(world)]).toEqual(['', '', []]);
  expect(textOf(world, 'cart.ts')).toBe(cartWith(CHECK, LOG));
  expect(await authors(world)).toEqual({ 'cart.ts': 'Hans', 'new.ts': 'Hans', 'other.txt': 'Hans' });
});

const EDITS = {
  'another part': ['cart.ts', '  return items.length;', '  console.count("totals asked");\n  return items.length;'],
  'the same place': ['cart.ts', '  return [...', '  console.count("items added");\n  return [...'],
};

test.for(CASES.flatMap((one) => Object.keys(EDITS).map((where) => [...one, where])))(
  'when %s hides work while %s commits, and its author edits %s meanwhile, both edits survive or it is told truly',
  async ([runner, who, where], { live, world }) => {
    const { hans, friedrich, held } = await stagedShop(live, runner);
    await COMMITTERS[who](friedrich, async () => {
      await hans.replace(...CHECK);
      await commit(world, held, async () => expect(await hans.replace(...EDITS[where])).toEqual({ told: '' }));
    });
    const lines = [CHECK, EDITS[where], LOG].map(([, , text]) => text.split('\n')[0]);
    const missing = () => lines.filter((line) => !textOf(world, 'cart.ts').includes(line));
    const notice = await hans.news();
    expect(notice !== '').toBe(missing().length > 0);
    if (notice) await hans.during('agent-messaging restore', () => expect(follow(world, notice).stderr).toBe(''));
    expect(missing()).toEqual([]);
    expect([await hans.news(), await friedrich.news(), await losses(world)]).toEqual(['', '', []]);
  },
);

test.for(CASES.filter(([runner]) => runner === 'lint-staged'))(
  'what %s throws away when its task fails while %s commits is told, and only that comes back',
  async ([runner, who], { live, world }) => {
    const { hans, friedrich, held } = await stagedShop(live, runner, 'false');
    await COMMITTERS[who](friedrich, async () => {
      await hans.replace(...CHECK);
      expect(await commit(world, held, () => hans.replace('tax.ts', '19', '7'))).toBe(1);
    });
    const notice = await hans.news();
    expect(notice).toContain('Your uncommitted work in tax.ts was removed');
    follow(world, notice);
    expect([textOf(world, 'tax.ts'), textOf(world, 'cart.ts')]).toEqual([
      'export const rate = 7;\n',
      cartWith(CHECK, LOG),
    ]);
    expect(await authors(world)).toEqual({ 'cart.ts': 'Friedrich Hans', 'new.ts': 'Hans', 'tax.ts': 'Hans' });
  },
);

test.for(HOOK_RUNNERS)("work that %s formats in the person's commit is no loss", async (runner, { live, world }) => {
  const { hans } = await shop(live, () => repositoryWithHooks(world, runner));
  await hans.replace(...UNTIDY);
  // pre-commit fails a commit whose files it has changed.
  shell(world, 'git commit -am Prices || git commit -am Prices');
  expect(world.git(world.project, 'show', 'HEAD:cart.ts')).toContain('currency: "EUR",\n');
  expect([await hans.news(), await losses(world), await authors(world)]).toEqual(['', [], {}]);
});
