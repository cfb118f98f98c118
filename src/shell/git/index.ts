// Git's own options, and the table of its commands.
import { readOptions } from '../options.js';
import { type Call, FAILED, type Nature, type Outcome, type Program, UNSURE } from '../program.js';
import { isKnown } from '../unknown.js';
import { aborting, checkout, merge, pull, rebase, switchBranch } from './branches.js';
import { LISTING } from './listing.js';
import { clean, mv, removeWorktree, rm } from './removing.js';
import { reset, restore } from './restoring.js';
import { add, commit } from './staging.js';
import { STASH } from './stashes.js';
import type { Subcommand } from './subcommand.js';
import { SUBMODULE } from './submodules.js';

const GLOBAL_OPTIONS = `C= c= p|paginate P|no-pager no-optional-locks no-replace-objects no-advice literal-pathspecs
  git-dir= work-tree= version`;
/** With one of these, git works on other files than those of its directory. */
const REDIRECTING = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE'];

const CHANGING = new Map<string, Subcommand>(
  Object.entries({
    add,
    stage: add,
    commit,
    reset,
    restore,
    checkout,
    switch: switchBranch,
    clean,
    rm,
    mv,
    merge,
    rebase,
    pull,
    'cherry-pick': aborting('CHERRY_PICK_HEAD'),
    revert: aborting('REVERT_HEAD'),
    'worktree remove': removeWorktree,
    ...STASH,
    ...SUBMODULE,
  }),
);
/** These load the worktree's status themselves, and only if they need it. */
const OFTEN_WITHOUT_STATUS =
  /^(merge|rebase|pull|cherry-pick|revert|worktree remove|submodule \w+|stash (drop|clear))$/;

/** They change no file of a worktree, and neither its index nor what it has checked out. */
const READING = new Set(
  `status,diff,log,show,blame,grep,ls-files,ls-tree,ls-remote,rev-parse,rev-list,cat-file,describe,shortlog,reflog,branch,
  tag,remote,config,fetch,push,merge-base,show-ref,for-each-ref,check-ignore,diff-tree,diff-index,name-rev,range-diff,
  help,version,stash list,stash show,worktree list`.split(/,\s*/),
);

function split(args: string[]) {
  const globals = readOptions(args, GLOBAL_OPTIONS, true);
  const [first = 'help', ...rest] = globals?.operands ?? [];
  if (!['stash', 'worktree', 'submodule'].includes(first)) return { globals, name: first, rest };
  const [verb = '-'] = rest;
  if (first === 'stash' && verb.startsWith('-')) return { globals, name: 'stash push', rest };
  return { globals, name: `${first} ${verb}`, rest: rest.slice(1) };
}

function nature(args: string[]): Nature {
  const { globals, name, rest } = split(args);
  if (!globals) return 'unknown';
  if (READING.has(name)) return rest.some((arg) => arg.startsWith('--output')) ? 'unknown' : 'reads';
  if (!isKnown(name)) return 'changes';
  const subcommand = CHANGING.get(name);
  if (subcommand && readOptions(rest, subcommand.options)) return 'changes';
  const onlyShows = rest.length === 1 && ['--help', '-h', '--dry-run'].includes(rest[0] ?? '');
  return onlyShows ? 'reads' : 'unknown';
}

async function predict({ args, shell, scene, input }: Call): Promise<Outcome> {
  const { globals, name, rest } = split(args);
  if (!globals || globals.has('git-dir', 'work-tree') || REDIRECTING.some((each) => shell.variables.get(each)))
    return UNSURE;
  const cwd = ['.', ...globals.values('C')].reduce((from, to) => scene.disk.target(from, to || '.'), shell.cwd);
  if (scene.disk.kind(cwd) !== 'folder') return scene.unsure || !isKnown(cwd) ? UNSURE : FAILED;
  if (name === 'init')
    scene.newRepositories.push(
      scene.disk.locate(cwd, readOptions(rest, 'q|quiet b|initial-branch=')?.operands[0] ?? '.'),
    );
  if (name === 'fetch' || name === 'tag') scene.unsure = true;
  const subcommand = CHANGING.get(name) ?? (Object.hasOwn(LISTING, name) ? LISTING[name] : undefined);
  const options = subcommand && readOptions(rest, subcommand.options);
  const worktree = scene.worktreeAt(cwd);
  if (!subcommand || !options || !worktree) return UNSURE;
  if (CHANGING.has(name) && !OFTEN_WITHOUT_STATUS.test(name)) await worktree.load();
  const settings = new Map(
    globals.values('c').map((setting) => {
      const [key = '', value = 'true'] = setting.toLowerCase().split('=');
      return [key, value];
    }),
  );
  const first = scene.effects.length;
  const outcome = await subcommand.predict({
    options,
    cwd,
    settings,
    literal: globals.has('literal-pathspecs'),
    input,
    worktree,
    scene,
  });
  scene.name(first, cwd, options.operands);
  return outcome;
}

export const gitProgram: Program = { nature, predict };
