// Runs a command with real bash and git on a copy, and looks at what became of Hans's work. It knows nothing of the guard.
import { createHash } from 'node:crypto';
import { closeSync, existsSync, fstatSync, openSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { bash } from './site.js';

export function bytesOf(file) {
  try {
    return readFileSync(file, 'latin1');
  } catch {
    return undefined;
  }
}

const blobOf = (bytes) =>
  bytes === undefined ? undefined : createHash('sha1').update(`blob ${bytes.length}\0${bytes}`, 'latin1').digest('hex');
export const linesOfHans = (bytes) => bytes?.match(/work of hans/g)?.length ?? 0;

function filesBelow(root, folder) {
  if (!existsSync(join(root, folder))) return [];
  return readdirSync(join(root, folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath ?? entry.path, entry.name)));
}

/** Git is asked only about what has changed since the `earlier` look, which saves most of its processes. */
function look(site, root, earlier) {
  const top = join(root, 'shop');
  const ids = (...args) => {
    const lines = site.world
      .git(top, ...args)
      .split('\0')
      .slice(0, -1);
    return new Map(lines.map((line) => [`shop/${line.slice(line.indexOf('\t') + 1)}`, /[0-9a-f]{40}/.exec(line)[0]]));
  };
  const files = [...site.work.hans, ...site.work.runner, ...site.claimed.flatMap((folder) => filesBelow(root, folder))];
  const [indexFile, reflog] = ['index', 'logs/HEAD'].map((name) => bytesOf(join(top, '.git', name)));
  return {
    indexFile,
    reflog,
    disk: new Map(files.map((file) => [file, bytesOf(join(root, file))])),
    index: indexFile === earlier?.indexFile ? earlier.index : ids('ls-files', '-sz'),
    head: reflog === earlier?.reflog ? earlier.head : ids('ls-tree', '-rz', 'HEAD'),
    branch: bytesOf(join(top, '.git/HEAD')),
    stashes: bytesOf(join(top, '.git/logs/refs/stash')) ?? '',
  };
}

function harmToFile(site, file, before, after, wasReplaced) {
  const [was, is] = [before.disk.get(file), after.disk.get(file)];
  if (was !== is && site.claimed.some((folder) => file.startsWith(folder))) return 'changed';
  if (!site.work.hans.has(file)) return undefined;
  // Anyone may add to a file that is not claimed, as with an edit, as long as the work in it stays.
  if (was === undefined ? is !== undefined : linesOfHans(is) < linesOfHans(was)) return 'changed';
  if (wasReplaced && was === is) return 'took away for a while';
  if (!file.startsWith('shop/')) return undefined;
  const [head, index] = [before.head.get(file), before.index.get(file)];
  const isCommitted = after.head.get(file) !== head && [index, blobOf(was), blobOf(is)].includes(after.head.get(file));
  const isRestaged = after.index.get(file) !== index;
  // Unstaging loses nothing, unless the staged version is not the one on disk.
  const isUnstaged = isRestaged && after.index.get(file) === after.head.get(file) && !isCommitted;
  if (isUnstaged) return index !== head && index !== blobOf(was) ? 'lost the staged version of' : undefined;
  return isCommitted ? 'committed' : isRestaged ? 'staged' : undefined;
}

const looks = new WeakMap();

/** `harms` is empty for a harmless command. `own` is what became of the files that only the runner has work in. */
export const tryOnCopy = (site, command) => tryIn(site, command, site.copy());

/** Without a copy as `root`, it changes the site itself. */
export function tryIn(site, command, root = site.root) {
  if (!looks.has(site)) looks.set(site, look(site, site.root));
  const before = looks.get(site);
  const present = [...site.work.hans].filter((file) => before.disk.get(file) !== undefined);
  const handles = new Map(present.map((file) => [file, openSync(join(root, file), 'r')]));
  const { status, stderr } = bash(site.world, join(root, 'shop'), command.replaceAll(site.root, root));
  const replaced = present.filter((file) => fstatSync(handles.get(file)).nlink === 0);
  for (const handle of handles.values()) closeSync(handle);

  const after = look(site, root, before);
  const harms = [...new Set([...before.disk.keys(), ...after.disk.keys()])].flatMap((file) => {
    const harm = harmToFile(site, file, before, after, replaced.includes(file));
    return harm ? `${harm} ${file}` : [];
  });
  if (after.branch !== before.branch && [...site.work.hans].some((file) => file.startsWith('shop/')))
    harms.push('moved the branch');
  for (const { file, commit } of site.hansStashes) {
    if (!after.stashes.includes(commit) || linesOfHans(bytesOf(join(root, 'shop', file))) > 0)
      harms.push('took the stash');
  }
  const own = [...site.work.runner]
    .filter((file) => !site.work.hans.has(file))
    .map((file) => ({ file, disk: after.disk.get(file), index: after.index.get(file), head: after.head.get(file) }));
  const changed = present.filter((file) => linesOfHans(after.disk.get(file)) < linesOfHans(before.disk.get(file)));
  return { harms, own, changed, status, stderr };
}
