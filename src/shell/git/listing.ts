// What some commands that only read would print or answer, because a later part of the command may depend on it.
import { posix } from 'node:path';
import type { Versions } from '../../git/status.js';
import { DONE, FAILED, type Outcome, printed, UNSURE } from '../program.js';
import { isKnown } from '../unknown.js';
import { hasBranch } from './branches.js';
import { matching } from './pathspecs.js';
import type { GitCall, Subcommand } from './subcommand.js';
import { isStaged, isTrackedChange, isUnstaged, isUntracked } from './worktree.js';

async function select(call: GitCall, specs: string[], test: (versions: Versions) => boolean) {
  if (!specs.every(isKnown)) return undefined;
  await call.worktree.load();
  const matches = specs.length > 0 ? await matching(call, specs) : () => true;
  return matches && call.worktree.where((versions, file) => test(versions) && matches(file)).sort();
}

/** Git quotes an unusual name, which then names no file. */
const names = (files: string[], { options }: GitCall): Outcome =>
  printed(files.filter((file) => !(options.has('z') ? /\n/ : /[^ -~]|["\\]/).test(file)));

export const LISTING: Record<string, Subcommand> = {
  diff: {
    options: 'name-only staged|cached quiet z',
    async predict(call) {
      const { options, scene } = call;
      const sinceHead = options.operands[0] === 'HEAD';
      const specs = options.operands.slice(sinceHead ? 1 : 0);
      if (!options.has('name-only', 'quiet') || (specs.length > 0 && options.dashes !== Number(sinceHead)))
        return UNSURE;
      const files = await select(
        call,
        specs,
        options.has('cached') ? isStaged : sinceHead ? isTrackedChange : isUnstaged,
      );
      if (!files) return UNSURE;
      if (!options.has('quiet')) return names(files, call);
      return files.length > 0 ? FAILED : scene.unsure ? UNSURE : DONE;
    },
  },
  'ls-files': {
    options: 'm|modified o|others d|deleted exclude-standard z',
    async predict(call) {
      const { options, worktree, cwd } = call;
      if (!options.has('modified', 'others', 'deleted')) return UNSURE;
      const isListed = (versions: Versions) =>
        isUntracked(versions)
          ? options.has('others')
          : isUnstaged(versions) && (options.has('modified') || (options.has('deleted') && !versions.work));
      const files = await select(call, options.operands.length > 0 ? options.operands : ['.'], isListed);
      return files
        ? names(
            files.map((file) => posix.relative(`/${worktree.relative(cwd)}`, `/${file}`)),
            call,
          )
        : UNSURE;
    },
  },
  'rev-parse': {
    options: 'show-toplevel',
    predict: async ({ options, worktree }) =>
      options.has('show-toplevel') && options.operands.length === 0 ? printed([worktree.top]) : UNSURE,
  },
  branch: {
    options: 'show-current',
    async predict(call) {
      const { options, worktree } = call;
      const [name] = options.operands;
      if (options.has('show-current')) return worktree.branch ? printed([worktree.branch]) : UNSURE;
      if (name === undefined) return UNSURE;
      if (await hasBranch(call, name)) return FAILED;
      worktree.newBranches.add(name);
      return DONE;
    },
  },
};
