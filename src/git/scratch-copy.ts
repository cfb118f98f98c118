// A repository in a temporary folder, with one tree checked out and the project's installed tools. It borrows the
// checkout's objects and has refs of its own, so nothing that runs there can touch the checkout's files, stash or branches.
import { appendFileSync, copyFileSync, cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { attempt } from '../base/errors.js';
import { namesIn, statOf } from '../base/files.js';
import { isWithin, realPath } from '../base/paths.js';
import type { Checkout } from './checkout.js';
import { decode, fields, gitText } from './run.js';
import { mustGit } from './trees.js';

/** Settings that are about where and how the checkout itself is stored. */
const NOT_COPIED =
  /^(core\.(worktree|bare|repositoryformatversion|sparsecheckout\w*|fsmonitor|splitindex|hookspath)$|(extensions|include|includeif|index|submodule|gc|maintenance)\.)/;
const TOOL_FOLDERS = /^(\.?venv|vendor|\.yarn|\.bundle|\.tox|\.direnv|\.pixi)$/;
const LARGEST_SETTINGS_FILE = 1024 * 1024;

function configOf(settings: [name: string, value: string][]): string {
  const quoted = (text: string): string => `"${text.replace(/[\\"]/g, '\\$&').replaceAll('\n', '\\n')}"`;
  return settings
    .map(([name, value]) => {
      const [, section, part, key] = /^([^.]*)\.(?:(.*)\.)?([^.]*)$/s.exec(name) ?? [];
      return `[${section}${part === undefined ? '' : ` ${quoted(part)}`}]\n\t${key} = ${quoted(value)}\n`;
    })
    .join('');
}

/** A folder of links, in which a workspace's own packages lead into the copy and not back to the checkout. */
function mirrorModules(top: string, copy: string, folder: string): void {
  mkdirSync(join(copy, folder), { recursive: true });
  for (const name of namesIn(join(top, folder)).filter((one) => one !== '.cache')) {
    const path = join(folder, name);
    if (name === '.bin' || name.startsWith('@')) {
      mirrorModules(top, copy, path);
      continue;
    }
    const target = realPath(join(top, path));
    const isOwnCode = isWithin(top, target) && !relative(top, target).split(sep).includes('node_modules');
    link(isOwnCode ? join(copy, relative(top, target)) : target, join(copy, path), target);
  }
}

/** Windows links only folders without special rights. */
function link(target: string, path: string, like = target): void {
  if (process.platform === 'win32' && !statOf(like)?.isDirectory()) copyFileSync(like, path);
  else symlinkSync(target, path, 'junction');
}

/** Returns the paths that it has added. Build output is left out, so that nothing writes to the checkout's. */
async function addIgnored(top: string, copy: string): Promise<string[]> {
  const ignored = fields(
    await mustGit(top, ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']),
  );
  return ignored
    .map((entry) => decode(entry).replace(/\/$/, ''))
    .filter((path) => {
      const [from, to] = [join(top, path), join(copy, path)];
      const stats = statOf(realPath(from));
      if (!stats || statOf(to) || !existsSync(dirname(to))) return false;
      if (stats.isFile() && stats.size <= LARGEST_SETTINGS_FILE) copyFileSync(from, to);
      else if (basename(path) === 'node_modules') mirrorModules(top, copy, path);
      else if (TOOL_FOLDERS.test(basename(path)) || existsSync(join(from, 'pyvenv.cfg'))) link(from, to);
      else return false;
      return true;
    });
}

export async function hooksFolder(top: string): Promise<string> {
  return resolve(top, (await gitText(top, ['rev-parse', '--git-path', 'hooks'])) ?? '.git/hooks');
}

/** Hooks that lie among the project's files, as husky's do, are run from the copy. Those that are not committed are added. */
function hooksFor(top: string, copy: string, hooks: string): string {
  const [first = ''] = relative(top, hooks).split(sep);
  if (!isWithin(top, hooks) || first === '.git' || first === '') return hooks;
  const own = basename(hooks) === '_' ? dirname(hooks) : hooks;
  if (existsSync(own)) cpSync(own, join(copy, relative(top, own)), { recursive: true, force: false });
  return relative(top, hooks);
}

/** Its HEAD is at `head`, on a branch of the checkout's name, and its index and files are `tree`. Returns its top. */
export async function makeScratchCopy(
  { top, repository }: Checkout,
  scratch: string,
  head: string,
  tree: string,
): Promise<string> {
  const copy = join(realPath(scratch), 'copy', basename(top));
  const gitDir = join(copy, '.git');
  mkdirSync(copy, { recursive: true });
  const [settings, refs, branch, hooks] = await Promise.all([
    mustGit(top, ['config', '--list', '-z']),
    mustGit(top, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags']),
    gitText(top, ['symbolic-ref', '-q', 'HEAD']),
    hooksFolder(top),
    mustGit(copy, ['init', '-q', '--template=', ...(tree.length > 40 ? ['--object-format=sha256'] : [])], {
      env: { GIT_DEFAULT_REF_FORMAT: 'files' },
    }),
  ]);
  mkdirSync(join(gitDir, 'info'), { recursive: true });
  writeFileSync(join(gitDir, 'objects', 'info', 'alternates'), `${join(repository, 'objects')}\n`);
  const others = refs.split('\n').filter((line) => line && !decode(line).endsWith(` ${branch}`));
  writeFileSync(join(gitDir, 'packed-refs'), others.map((line) => `${line}\n`).join(''), 'latin1');
  writeFileSync(join(gitDir, 'HEAD'), `${branch ? `ref: ${branch}` : head}\n`);
  for (const name of ['shallow', 'info/exclude', 'info/attributes'])
    attempt(() => copyFileSync(join(repository, name), join(gitDir, name)));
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
  await mustGit(copy, ['read-tree', '-u', '--reset', tree]);
  const added = await addIgnored(top, copy);
  // A link does not match a pattern that names a folder.
  appendFileSync(
    join(gitDir, 'info', 'exclude'),
    `\n${added.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&')}\n`).join('')}`,
  );
  appendFileSync(join(gitDir, 'config'), configOf([['core.hooksPath', hooksFor(top, copy, hooks)]]));
  return copy;
}
