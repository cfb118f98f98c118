import { existsSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { readCommand } from '../../src/shell/read.js';
import { test } from '../support/test.js';
import { bash } from './site.js';

/** A repository in which these files are committed, and changed since. */
function changed(world, names = ['a.txt', 'src/b.txt']) {
  world.folder('shop', 'src');
  for (const name of names) writeFileSync(join(world.project, name), 'old\n');
  world.repository();
  for (const name of names) writeFileSync(join(world.project, name), 'changed\n');
}

const effectsOf = async (world, command) => (await readCommand(command, world.project).predict?.()) ?? [];

async function summary(world, command) {
  const effects = await effectsOf(world, command);
  return effects
    .map(({ kind, paths = [] }) => [kind, ...paths.map((path) => relative(world.project, path))].join(' '))
    .join('; ');
}

test.for([
  'ls -la && cat a.txt | grep x | wc -l',
  'git status --short; git -C src diff; git stash list',
  'cd src && rg foo 2>/dev/null >&2',
  "sed -n '1,20p' a.txt",
  'bash -lc "git log -3"',
  "find . -name '*.ts' -exec grep -l x {} +",
  'git ls-files | xargs wc -l',
  'echo "rm -rf $(pwd)"',
])('%s only reads', (command) => {
  expect(readCommand(command, '/')).toMatchObject({ forced: false, onlyReads: true, predict: undefined });
});

test.for([
  'npm test',
  './git reset --hard',
  'sort -o a a',
  "sed 'w b' a",
  'git apply x',
  'ls $(make)',
  'git reset --hard "',
  'git add -p',
  'constructor',
])('%s may change anything, and has no known effect', (command) => {
  expect(readCommand(command, '/')).toMatchObject({ forced: false, onlyReads: false, predict: undefined });
});

test.for([
  ['AGENT_MESSAGING_FORCE=1 git stash', true],
  ['export AGENT_MESSAGING_FORCE=1; git stash', true],
  ['$env:AGENT_MESSAGING_FORCE=1; git stash', true],
  ['$env:AGENT_MESSAGING_FORCE = "1"; git stash', true],
  ['set AGENT_MESSAGING_FORCE=1&& git stash', true],
  ['AGENT_MESSAGING_FORCE=10 git stash', false],
  ['git stash -m "AGENT_MESSAGING_FORCE=1 "', false],
])('whether %s is forced: %s, and its effects are known either way', async ([command, forced], { world }) => {
  changed(world);
  expect(readCommand(command, world.project).forced).toBe(forced);
  expect(await summary(world, command)).toBe('discard a.txt src/b.txt; make-stash a.txt src/b.txt');
});

test('the forms of other shells, and prefixes that a test cannot run, are understood', async ({ world }) => {
  changed(world);
  for (const command of [
    'sudo -u root git restore src',
    '& git.exe restore src 2>$null',
    'Set-Location src; git restore .',
    'powershell -NoProfile -Command "git restore .\\src\\b.txt"',
    'cmd /c "cd /d src && git restore . > nul"',
    'zsh -lc "git restore src"',
    `HOME=${world.root}; git -C ~/shop restore src`,
  ])
    expect(await summary(world, command), command).toBe('discard src/b.txt');
});

test('what is not known has no effect', async ({ world }) => {
  changed(world);
  for (const command of [
    'cd "$SOMEWHERE" && git reset --hard',
    'cd $(mktemp -d); rm -rf *',
    'rm -rf "$OUT"/*',
    'git clean -fd $FLAGS',
    'git stash push -- $(cat list)',
    'git --git-dir=../other/.git reset --hard',
    'GIT_INDEX_FILE=other git add -A',
  ])
    expect(await summary(world, command), command).toMatch(/^(make-stash)?$/);
});

test('a part that runs only if an unknown program fails still counts', async ({ world }) => {
  changed(world);
  expect(await summary(world, 'npm test || git restore a.txt')).toBe('discard a.txt');
});

test('an offer names odd files safely, and touches no other', async ({ world }) => {
  const names = [
    '*',
    '-rf',
    ':x',
    'a b',
    "it's",
    '"q"',
    'new\nline',
    '$(touch x)',
    '[a].txt',
    'back\\slash',
    '~',
    'é\u202e',
  ];
  changed(world, ['a.txt', ...names]);
  const [{ offer }] = await effectsOf(world, 'git checkout -- .');
  const command = offer(names.map((name) => join(world.project, name)));
  expect(command).not.toMatch(/[\n\u202e]/);
  expect(bash(world, world.project, command).stderr).toBe('');
  expect(world.git(world.project, 'status', '--porcelain')).toBe(' M a.txt\n');
});

test('an offer works from where the command starts, whatever directory the command goes to', async ({ world }) => {
  changed(world);
  const start = world.folder('elsewhere');
  const [{ offer }] = await readCommand('cd ../shop/src && git add .', start).predict();
  expect(offer([join(world.project, 'src/b.txt')])).toBe('git -C ../shop add -- src/b.txt');
});

test('a prediction runs no filter or hook, and leaves the index alone', async ({ world }) => {
  changed(world);
  const mark = join(world.root, 'ran');
  writeFileSync(join(world.project, '.gitattributes'), '* filter=spy\n');
  writeFileSync(join(world.project, 'a.txt'), 'old\n');
  utimesSync(join(world.project, 'a.txt'), 1, 1);
  for (const setting of ['filter.spy.clean', 'core.fsmonitor'])
    world.git(world.project, 'config', setting, `touch ${mark}; cat`);
  const index = readFileSync(join(world.project, '.git/index'));
  await effectsOf(world, `git add '*.txt' && git commit -m "$(touch ${mark})" && git stash -u && git switch -c x`);
  expect(existsSync(mark)).toBe(false);
  expect(readFileSync(join(world.project, '.git/index'))).toEqual(index);
});

test('any text gives a reading, and effects with real paths', async ({ world }) => {
  changed(world);
  const pieces =
    `git rm mv cp cd add stash reset checkout commit clean find xargs eval bash -c -rf -A -- --hard -exec -delete . .. * src a.txt
    ; ; && || | & ( ) { } $( \${ $x x= " ' \` \\ > >> << <<< [ ] [[ ]] {a,b} ~ if then fi for in do done while ! # : :( é`.split(
      /\s+/,
    );
  const word = fc.tuple(fc.constantFrom(...pieces, '\n', '\0', '\ud800'), fc.constantFrom(' ', ' ', ' ', ''));
  const start = fc.constantFrom('', 'git ', 'rm ', 'git add ', 'git checkout ', 'mv ', 'echo > ');
  const property = fc.asyncProperty(start, fc.array(word, { maxLength: 8 }), async (first, words) => {
    for (const { paths = [], offer, kind } of await effectsOf(world, first + words.flat().join(''))) {
      for (const path of paths) expect(path).toMatch(/^\/[^\0]*$/);
      if (kind === 'discard' || kind === 'stage') expect(offer(paths) ?? '').not.toMatch(/[\0\n]/);
    }
  });
  await fc.assert(property, {
    seed: Number(process.env.FUZZ_SEED ?? 1),
    numRuns: 500 * Number(process.env.FUZZ_SCALE ?? 1),
  });
});
