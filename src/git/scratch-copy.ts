// A repository in a temporary folder, with one tree checked out and the project's installed tools. It borrows the
// checkout's objects and has refs of its own, so nothing that runs there can touch the checkout's files, stash or branches.
import { appendFileSync, cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { Refusal } from '../base/errors.js';
import { isWithin, realPath } from '../base/paths.js';
import { visible } from '../base/text.js';
import { gitAsUser } from './as-user.js';
import { borrowHistory, quoted } from './borrowing.js';
import type { Checkout } from './checkout.js';
import { changesOf, type RefChange, refsOf } from './refs.js';
import { Relocation } from './relocation.js';
import { decode, fields, gitText } from './run.js';
import { addIgnored } from './scratch-installs.js';
import { mustGit } from './trees.js';

/** Settings that are about where and how the checkout itself is stored. */
const NOT_COPIED =
  /^(core\.(worktree|bare|repositoryformatversion|sparsecheckout\w*|fsmonitor|splitindex|hookspath)$|(extensions|include|includeif|index|submodule|gc|maintenance)\.)/;

function configOf(settings: [name: string, value: string][]): string {
  return settings
    .map(([name, value]) => {
      const [, section, part, key] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(name) ?? [];
      return `[${section}${part === undefined ? '' : ` ${quoted(part)}`}]\n\t${key} = ${quoted(value)}\n`;
    })
    .join('');
}

export async function hooksFolder(top: string): Promise<string> {
  return resolve(top, (await gitText(top, ['rev-parse', '--git-path', 'hooks'])) ?? '.git/hooks');
}

/** Hooks that lie among the project's files, as husky's do, are run from the copy. Those that are not committed are added. */
function hooksFor(top: string, copy: string, hooks: string, addsMissing: boolean): string {
  const [first = ''] = relative(top, hooks).split(sep);
  if (!isWithin(top, hooks) || first === '.git' || first === '') return hooks;
  const own = basename(hooks) === '_' ? dirname(hooks) : hooks;
  if (addsMissing && existsSync(own)) cpSync(own, join(copy, relative(top, own)), { recursive: true, force: false });
  return relative(top, hooks);
}

export const placeForCopy = ({ top }: Checkout, scratch: string): string =>
  join(realPath(scratch), 'copy', basename(top));

/** For a copy in which any command may run, and which therefore shares no package with the checkout. */
interface Sealing {
  relocation: Relocation;
  /** A folder of objects that the repository lacks. */
  objects: string;
  /** The worktrees whose dependencies and settings it gets. The first to have one wins. */
  installedIn: string[];
}

/** Its HEAD is at `head`, on a branch of the checkout's name, and its index and files are `tree`. Returns a way to ask which other refs have changed there. */
export async function makeScratchCopy(
  checkout: Checkout,
  copy: string,
  head: string,
  tree: string,
  sealing?: Sealing,
): Promise<() => Promise<RefChange[]>> {
  const { top, repository } = checkout;
  const { relocation = new Relocation(checkout, copy), objects, installedIn = [top] } = sealing ?? {};
  const gitDir = join(copy, '.git');
  mkdirSync(copy, { recursive: true });
  const [settings, refs, branch, hooks] = await Promise.all([
    mustGit(top, ['config', '--list', '-z']),
    refsOf(top),
    gitText(top, ['symbolic-ref', '-q', 'HEAD']),
    hooksFolder(top),
    mustGit(copy, ['init', '-q', '--template=', ...(tree.length > 40 ? ['--object-format=sha256'] : [])], {
      env: { GIT_DEFAULT_REF_FORMAT: 'files' },
    }),
  ]);
  borrowHistory(gitDir, repository, objects ? [objects] : []);
  for (const name of refs.keys()) if (decode(name) === branch) refs.delete(name);
  writeFileSync(join(gitDir, 'packed-refs'), [...refs].map(([name, id]) => `${id} ${name}\n`).join(''), 'latin1');
  writeFileSync(join(gitDir, 'HEAD'), `${branch ? `ref: ${branch}` : head}\n`);
  // All of them, since the person's own files may choose an identity by the checkout's folder.
  const copied = fields(settings).map((entry): [string, string] => {
    const [name = '', ...value] = decode(entry).split('\n');
    return [name, value.length > 0 ? value.join('\n') : 'true'];
  });
  const own: [string, string][] = [
    ['lfs.storage', join(repository, 'lfs')],
    ['gc.auto', '0'],
    ['maintenance.auto', 'false'],
  ];
  appendFileSync(join(gitDir, 'config'), configOf([...own, ...copied.filter(([name]) => !NOT_COPIED.test(name))]));
  if (branch && head) await mustGit(copy, ['update-ref', branch, head]);
  // A large tree may take longer than our own calls of git are given.
  const { code, complaint } = await gitAsUser(copy, ['-c', 'core.fsmonitor=', 'read-tree', '-u', '--reset', tree]);
  if (code !== 0 || /^error: /m.test(complaint))
    throw new Refusal(
      'unavailable',
      `Git could not fill the scratch copy: ${visible(complaint.trim().split('\n', 3).join(' '))}`,
      'Nothing was changed.',
    );
  const added: string[] = [];
  for (const source of installedIn)
    added.push(...(await addIgnored(source, copy, { relocation, isSealed: sealing !== undefined })));
  // A link does not match a pattern that names a folder.
  appendFileSync(
    join(gitDir, 'info', 'exclude'),
    `\n${added.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`).join('')}`,
  );
  appendFileSync(join(gitDir, 'config'), configOf([['core.hooksPath', hooksFor(top, copy, hooks, !sealing)]]));
  return async () => changesOf(refs, await refsOf(copy)).filter(({ name }) => decode(name) !== branch);
}
