import fc from 'fast-check';
import { expect } from 'vitest';
import { test } from '../support/test.js';
import { makeTemplate } from './site.js';
import { Trial } from './trial.js';

/** For a longer search: FUZZ_SEED=7 FUZZ_SCALE=5 npx vitest run test/shell/generated.test.ts */
const SEED = Number(process.env.FUZZ_SEED ?? 1);
const STATES = 6 * Number(process.env.FUZZ_SCALE ?? 1);
const COMMANDS_PER_STATE = 20;

const oneOf = (values) => fc.constantFrom(...values);
const TRACKED = ['src/api/login.ts', 'src/ui/button.ts', 'src/ui/[id].ts', 'docs/read me.md', 'README.md'];
const NEW = ['src/api/session.ts', 'plans/next.md'];

function stepsFor(file) {
  const histories = [
    '',
    '',
    'edit',
    'edit',
    'edit stage',
    'edit stage edit',
    ...(/^[\w/.]+$/.test(file) && TRACKED.includes(file) ? ['delete'] : []),
  ];
  return fc.tuple(oneOf(['hans', 'runner']), oneOf(histories)).map(([who, history]) =>
    history
      .split(' ')
      .filter(Boolean)
      .map((step) => [who, step, file]),
  );
}

const state = fc
  .tuple(
    fc.shuffledSubarray([
      ['hans', 'stash', 'docs/notes.md'],
      ['runner', 'stash', 'config.yml'],
    ]),
    fc.tuple(...[...TRACKED, ...NEW].map(stepsFor)).map((steps) => steps.flat()),
    fc.boolean(),
  )
  .map(([stashes, edits, claims]) => {
    const isFree = !edits.some(([who, , file]) => who === 'runner' && file.startsWith('src/api/'));
    return [...stashes, ...edits, ...(claims && isFree ? [['hans', 'claim', 'src/api/']] : [])];
  });

const file = oneOf([...TRACKED, ...NEW, 'src/api/routes.ts', 'missing.ts']).map((name) => `'${name}'`);
const path = fc.oneof(file, oneOf(['src', 'src/api', 'src/ui/', 'docs', 'plans', 'src/*/*.ts', 'docs/*']));
const spec = fc.oneof(path, oneOf(['.', ':/', "'*.md'", "'src/*.ts'", ". ':!src'"]));
const some = (word) => fc.array(word, { minLength: 1, maxLength: 2 }).map((words) => words.join(' '));
const form = (starts, ...words) => fc.tuple(oneOf(starts.split(/,\s+/)), ...words).map((all) => all.join(' '));

const part = fc.oneof(
  form(
    'git add, git add -u, git add -A, git add -n, git commit -m x --, git reset -q --, git restore --staged',
    some(spec),
  ),
  form(
    'git checkout --, git checkout HEAD --, git restore, git restore -SW, git clean -f, git stash push --, git stash push -u --',
    some(spec),
  ),
  form(
    'git add -A, git commit -m x, git commit -am x, git commit --amend --no-edit, git reset, git reset --soft HEAD~1',
  ),
  form(
    'git reset --hard, git reset --merge, git clean -f, git clean -fd, git clean -nd, git checkout -f, git stash, git stash -u',
  ),
  form('git stash pop, git stash drop, git stash apply 1, git stash clear, git stash list, git status, sh test.sh'),
  form('git switch, git checkout, git checkout -b, git switch -c', oneOf(['main', 'feature', 'clash', 'topic'])),
  form('rm, rm -f, rm -rf, git rm, git rm -rf, git rm -r --cached', some(path)),
  form("echo x >, echo x >>, sed -i '1i x', echo x | tee, truncate -s 0, cp package.json, cat", file),
  form('mv, git mv, cp', file, oneOf(['moved.txt', 'docs', 'src/api/'])),
);

const WRAPPERS = [
  String,
  String,
  (text) => `(${text})`,
  (text) => `bash -c "${text}"`,
  (text) => `cd docs && cd .. && { ${text}; }`,
  (text) => `if [ -f package.json ]; then ${text}; fi`,
];

const command = fc
  .tuple(fc.array(part, { minLength: 1, maxLength: 3 }), oneOf([' && ', ' && ', '; ', ' || ']), oneOf(WRAPPERS))
  // Whether a program that the guard does not know will fail cannot be told, so what follows it always counts.
  .filter(
    ([parts, joint]) =>
      joint === '; ' ||
      !parts.slice(0, -1).some((text) => /^(sh|cat|sed|git (status|stash list|add -n|clean -nd))/.test(text)),
  )
  .map(([parts, joint, wrap]) => parts.map((_, last) => wrap(parts.slice(0, last + 1).join(joint))));

test('over generated commands and states, the guard denies only what really harms a peer', {
  timeout: STATES * 30_000,
}, async ({ world }) => {
  const trial = new Trial(makeTemplate(world));
  const commands = fc.array(command, { minLength: COMMANDS_PER_STATE, maxLength: COMMANDS_PER_STATE });
  for (const [steps, some] of fc.sample(fc.noBias(fc.tuple(state, commands)), { seed: SEED, numRuns: STATES }))
    await trial.run(steps, some);
  trial.conclude();
  expect(trial.harmful).toBeGreaterThan(STATES * 3);
  // The figures of docs/performance.md.
  if (SEED === 1 && STATES === 6) expect(trial).toMatchObject({ harmless: 53, harmful: 67 });
});
