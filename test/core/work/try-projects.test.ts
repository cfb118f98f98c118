// `try` in real small projects. Friedrich breaks the library, while Hans's change to the program is sound.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { expect } from 'vitest';
import { addTools } from '../../support/commit-hooks.js';
import { test } from '../../support/test.js';
import { shell, worker } from '../../support/work.js';
import { write } from '../../support/worktrees.js';
import { fingerprint, trying } from './trials.js';

const json = JSON.stringify;
/** The system's, which has the setuptools and wheel that an editable install needs. */
const PYTHON = existsSync('/usr/bin/python3') ? '/usr/bin/python3' : 'python3';

function run(world, line) {
  const { status, stdout, stderr } = shell(world, line);
  if (status !== 0) throw new Error(`${line}\n${stdout}${stderr}`);
}

/** `program` and `library` are files. The one prints the word `before` and the other's `rate`. */
async function expectApart(live, { program, library, line, outside = [] }) {
  const { world } = live;
  world.repository();
  const [hans, friedrich] = [await worker(live), await worker(live)];
  await hans.replace(program, 'before', 'after');
  await friedrich.replace(library, 'rate', 'vat');
  // This also fills the checkout's caches and output with Friedrich's work.
  expect(shell(world, line).status).not.toBe(0);
  const everything = () => [world.project, ...outside].flatMap(fingerprint);
  const [as, before] = [trying(world), everything()];
  const sound = await as(['Hans'], line);
  expect(sound, sound.stderr).toMatchObject({ code: 0, stdout: expect.stringContaining('after 19') });
  const broken = await as(['Friedrich'], line);
  expect([broken.code > 0, broken.stdout + broken.stderr]).toEqual([true, expect.stringContaining('rate')]);
  expect(everything()).toEqual(before);
  return as;
}

/** A dependency that loads code from where it really lies, and writes to its own folder and to the usual cache. */
function packRunner(world) {
  write(world.folder('runner'), {
    'package.json': json({ name: 'runner', version: '1.0.0', bin: 'run.js' }),
    'run.js': `#!/usr/bin/env node
const fs = require('fs');
fs.mkdirSync('node_modules/.cache', { recursive: true });
for (const file of [__dirname + '/runs', 'node_modules/.cache/runs', 'out.log']) fs.appendFileSync(file, 'run');
require(__dirname.split('/node_modules/')[0] + '/' + process.argv[2]);`,
  });
  execFileSync('tar', ['czf', 'runner.tgz', 'runner'], { cwd: world.root });
  return { runner: `file:${world.root}/runner.tgz` };
}

const LIBRARY = 'exports.rate = () => 19;\n';
const programFor = (library) => `console.log('before ' + require('${library}').rate());\n`;
const IGNORED = 'node_modules\n*.log\n';
const NPM_INSTALL = 'npm install --offline --no-audit --no-fund';

test('plain npm, also when the command installs', async ({ live }) => {
  const { world } = live;
  write(world.project, {
    '.gitignore': IGNORED,
    'package.json': json({ scripts: { test: 'runner main.js' }, devDependencies: packRunner(world) }),
    'main.js': programFor('./tax.js'),
    'tax.js': LIBRARY,
  });
  run(world, NPM_INSTALL);
  const as = await expectApart(live, { program: 'main.js', library: 'tax.js', line: 'npm test' });
  const before = fingerprint(world.project);
  const line = `test ! -e node_modules/.cache && ${NPM_INSTALL} && npm test && npm remove --offline runner`;
  expect([(await as(['Hans'], line)).code, fingerprint(world.project)]).toEqual([0, before]);
});

test.for([
  ['npm workspaces', '*', NPM_INSTALL, 'npm test -w app'],
  ['npm workspaces, nested', '*', `${NPM_INSTALL} --install-strategy=nested`, 'npm test -w app'],
  ['pnpm', 'workspace:*', 'pnpm install --offline', 'pnpm --filter app test'],
  ['pnpm, with a file: dependency', 'file:../tax', 'pnpm install --offline', 'pnpm --filter app test'],
])('%s', async ([, range, install, line], { live }) => {
  const { world } = live;
  addTools(world);
  write(world.project, {
    '.gitignore': IGNORED,
    'package.json': json({ workspaces: ['packages/*'], devDependencies: packRunner(world) }),
    'pnpm-workspace.yaml': 'packages: [packages/*]\n',
    'packages/app/package.json': json({
      name: 'app',
      scripts: { test: 'runner packages/app/main.js && tax' },
      dependencies: { '@shop/tax': range },
    }),
    'packages/app/main.js': programFor('@shop/tax'),
    'packages/tax/package.json': json({ name: '@shop/tax', version: '1.0.0', bin: { tax: 'bin.js' } }),
    'packages/tax/index.js': LIBRARY,
    'packages/tax/bin.js': "#!/usr/bin/env node\nrequire('./index.js').rate();\n",
  });
  run(world, install);
  await expectApart(live, { program: 'packages/app/main.js', library: 'packages/tax/index.js', line });
});

const OFFLINE = '--no-index --no-build-isolation --no-deps';

/** With its code in `src`, setuptools installs a path. With a list of packages at the top, it installs a finder. */
function pythonProject(world, code, venv) {
  write(world.project, {
    '.gitignore': '.venv\n__pycache__\n*.egg-info\nbuild\n',
    'setup.py': 'import setuptools\nsetuptools.setup()\n',
    'pyproject.toml': `[build-system]
requires = []
build-backend = "setuptools.build_meta"
[project]
name = "shop"
version = "1"
scripts = { shop = "shop.main:main" }
${code === 'shop' ? '[tool.setuptools]\npackages = ["shop"]' : ''}`,
    [`${code}/__init__.py`]: '',
    [`${code}/main.py`]: 'from shop import tax\ndef main():\n    print("before", tax.rate)\n',
    [`${code}/tax.py`]: 'rate = 19\n',
  });
  run(world, `${PYTHON} -m venv --without-pip --system-site-packages ${venv}`);
  return { program: `${code}/main.py`, library: `${code}/tax.py` };
}

const EDITABLE = `-m pip install ${OFFLINE} -e .`;

test.for([
  ['a path, not activated', 'src/shop', 'shop/.venv', EDITABLE, false],
  ['a finder, activated', 'shop', 'shop/.venv', EDITABLE, true],
  ['an egg-link, in an environment outside', 'src/shop', 'venv', 'setup.py develop --no-deps', true],
  ['a finder, in an environment that nothing names', 'shop', 'venv', EDITABLE, false],
  ['a path, in an environment that nothing names', 'src/shop', 'venv', EDITABLE, false],
])('Python with an editable install: %s', async ([, code, folder, install, isActive], { live }) => {
  const { world } = live;
  const venv = `${world.root}/${folder}`;
  const files = pythonProject(world, code, venv);
  run(world, `${venv}/bin/python ${install}`);
  if (isActive) Object.assign(world.env, { VIRTUAL_ENV: venv, PATH: `${venv}/bin:${world.env.PATH}` });
  const line = isActive ? 'shop' : `${folder === 'venv' ? venv : '.venv'}/bin/shop`;
  await expectApart(live, { ...files, line, outside: [venv] });
});

test('Python with the project installed as a snapshot is refused', async ({ world }) => {
  pythonProject(world, 'src/shop', '.venv');
  run(world, `.venv/bin/python -m pip install ${OFFLINE} .`);
  world.repository();
  expect(await trying(world)([], 'echo ran')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('install -e'),
  });
});

const crate = (name, rest = '') => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n${rest}`;

test('Cargo, with a shared target folder and a crate beside the checkout', async ({ live }) => {
  const { world } = live;
  const target = world.folder('target');
  Object.assign(world.env, {
    CARGO_TARGET_DIR: target,
    RUSTUP_HOME: process.env.RUSTUP_HOME ?? `${homedir()}/.rustup`,
  });
  const manifest = (tax) => crate('shop', `[dependencies]\ntax = { path = "${tax}" }\nbase = { path = "../base" }\n`);
  write(world.project, {
    '.gitignore': 'Cargo.lock\n',
    'Cargo.toml': manifest('tax'),
    'src/main.rs': 'fn main() { println!("before {}", tax::rate() + base::ZERO); }\n',
    'tax/Cargo.toml': crate('tax'),
    'tax/src/lib.rs': 'pub fn rate() -> u32 { 19 }\n',
    '../base/Cargo.toml': crate('base'),
    '../base/src/lib.rs': 'pub const ZERO: u32 = 0;\n',
  });
  const line = 'cargo run -q --offline';
  const as = await expectApart(live, { program: 'src/main.rs', library: 'tax/src/lib.rs', line, outside: [target] });
  write(world.project, { 'Cargo.toml': manifest(`${world.project}/tax`) });
  expect((await as(['Human'], line)).stderr).toContain('Use a relative path');
});
