// A repository in which two hooked agents have uncommitted work. Hans is the peer, and the runner is about to run a command.
import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Simulation } from '../support/simulation.js';
import { World } from '../support/world.js';

const COMMITTED = [
  ...['login.ts', 'users.ts', 'routes.ts', 'legacy.ts'].map((name) => `src/api/${name}`),
  ...['button.ts', 'form.ts', 'theme.css', '[id].ts', 'i.ts', "it's mine.ts"].map((name) => `src/ui/${name}`),
  ...['guide.md', 'notes.md', 'faq.md', 'read me.md'].map((name) => `docs/${name}`),
  ...['README.md', 'package.json', 'CHANGELOG.md', 'config.yml', '-n.txt'],
];

function put(file, text) {
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, text);
}

/** `feature` is ahead of `main` in a file that nobody works on, and is its upstream. `clash` changes src/api/login.ts. */
export function makeTemplate(world) {
  const top = world.folder('template');
  const git = (...args) => world.git(top, ...args);
  const commit = (file) => {
    put(join(top, file), 'later\n');
    git('commit', '-am', `Change ${file}`);
  };
  for (const file of COMMITTED) put(join(top, file), `old ${file}\n`);
  put(join(top, '.gitignore'), 'dist/\n*.log\nnode_modules/\n');
  put(join(top, 'test.sh'), 'echo passed\n');
  put(join(top, 'format.sh'), 'for f in src/*/*.ts; do echo formatted > "$f"; done\n');
  git('init', '--template=');
  // A copy's files have other inodes, which git would take for changes.
  const settings = '[core]\ncheckStat = minimal\ntrustctime = false\n[gc]\nauto = 0\n[maintenance]\nauto = false\n';
  put(join(top, '.git/config'), `${settings}[user]\nname = test\nemail = test@example.invalid\n`);
  git('add', '.');
  git('commit', '-m', 'Start');
  commit('CHANGELOG.md');
  for (const [branch, file] of [
    ['clash', 'src/api/login.ts'],
    ['feature', 'package.json'],
  ]) {
    git('switch', '-c', branch);
    commit(file);
    git('switch', 'main');
  }
  git('branch', '--set-upstream-to=feature');
  git('gc', '--prune=now');
  for (const file of ['dist/app.js', 'debug.log', 'node_modules/left/index.js']) put(join(top, file), 'ignored\n');
  return top;
}

export function bash(world, cwd, command) {
  const env = { ...world.env, GIT_EDITOR: 'true', GIT_CONFIG_NOSYSTEM: '1', GIT_CEILING_DIRECTORIES: world.root };
  return spawnSync('bash', ['-c', command], { cwd, env, input: '', encoding: 'utf8', timeout: 30_000 });
}

const shellCall = (command) => ({ tool_name: 'Bash', tool_input: { command } });

export class Site {
  world = new World();
  /** The folder that holds the main worktree, `shop`, and any others. */
  root = this.world.folder('site');
  top = join(this.root, 'shop');
  /** Relative to `root`: whose work each file is, as the steps made it. */
  work = { hans: new Set(), runner: new Set() };
  claimed = [];
  hansStashes = [];
  #worktrees = [];

  /** Each step is who, the name of one of the methods below, and its argument. */
  static async build(template, steps) {
    const site = new Site();
    cpSync(template, site.top, { recursive: true, preserveTimestamps: true });
    const live = new Simulation(site.world, { clock: Date.now });
    site.hans = await live.startSession('claude', { cwd: site.top });
    site.runner = await live.startSession('claude', { cwd: site.top });
    for (const [who, step, argument] of steps) await site[step](who, argument);
    for (const session of [site.hans, site.runner]) await session.hook('UserPromptSubmit', { prompt: 'Go on' });
    return site;
  }

  async edit(who, file) {
    const path = join(this.top, file);
    const call = {
      tool_name: 'Write',
      tool_input: { file_path: path },
    };
    await this[who].hook('PreToolUse', call);
    await this.editUnseen(who, file);
    await this[who].hook('PostToolUse', call);
  }

  /** A change that no hook sees, so that the journal takes it for the person's. It is guarded all the same. */
  async editUnseen(who, file) {
    put(join(this.top, file), `work of ${who}\n`);
    this.work[who].add(join('shop', file));
  }

  async delete(who, file) {
    await this.run(who, `rm ./${file}`);
    this.work[who].add(join('shop', file));
  }

  async stage(_who, file) {
    this.world.git(this.top, '--literal-pathspecs', 'add', '--', file);
  }

  async claim(who, folder) {
    await (await this[who].connect()).call('claim', { resources: [folder], reason: 'login' });
    this.claimed.push(join('shop', folder));
  }

  async stash(who, file) {
    await this.edit(who, file);
    await this.run(who, `git stash push -m ${who} -- ${file}`);
    this.work[who].delete(join('shop', file));
    if (who === 'hans') this.hansStashes.push({ file, commit: this.world.git(this.top, 'rev-parse', 'stash').trim() });
  }

  async addWorktree(_who, name) {
    this.world.git(this.top, 'worktree', 'add', '-b', name, `../${name}`);
    this.#worktrees.push(name);
  }

  /** The text of the denial, if there is one. */
  async check(command, who = 'runner') {
    const { json } = await this[who].hook('PreToolUse', shellCall(command));
    const { permissionDecision, permissionDecisionReason } = json.hookSpecificOutput ?? {};
    return permissionDecision === 'deny' ? permissionDecisionReason : undefined;
  }

  /** As `check`, and an allowed command ends without having run. */
  async ask(command) {
    const denial = await this.check(command);
    if (!denial) await this.runner.hook('PostToolUse', shellCall(command));
    return denial;
  }

  async run(who, command) {
    const denial = await this.check(command, who);
    if (denial) throw new Error(denial);
    bash(this.world, this.top, command);
    return this[who].hook('PostToolUse', shellCall(command));
  }

  /** A fresh copy of `root`, whose worktrees point at each other and not at the originals. */
  copy() {
    const copy = join(this.world.root, 'copy');
    rmSync(copy, { recursive: true, force: true });
    spawnSync('cp', ['-pR', this.root, copy]);
    for (const name of this.#worktrees) {
      for (const link of [join(copy, name, '.git'), join(copy, 'shop/.git/worktrees', name, 'gitdir')])
        writeFileSync(link, readFileSync(link, 'utf8').replace(this.root, copy));
    }
    return copy;
  }
}
