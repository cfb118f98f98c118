// All that is uncommitted in a checkout, and what HEAD has in its place. Each takes one git process, however many files there are.

import { randomUUID } from 'node:crypto';
import { decode, encode, fields, git, pathspecs, runGit } from './run.js';
import { parseStatus, statusArguments } from './status.js';

const MOST_BYTES_AT_ONCE = 24 * 1024 * 1024;

export interface Dirty {
  /** Empty before the first commit. */
  commit: string;
  /** By path, HEAD's mode and blob, as in `100644 5716ca…`. Empty if HEAD has no such file. */
  files: Map<string, string>;
  untracked: Set<string>;
}

/** With `paths`, among those alone. Submodules and nested repositories are checkouts of their own. Throws if git does not answer. */
export async function readDirty(top: string, paths: string[] = []): Promise<Dirty> {
  const result = await runGit(top, statusArguments(paths));
  if (result?.output === undefined)
    throw new Error(result ? `git says: ${result.complaint.split('\n')[0]}` : 'git is not installed');
  const { commit, files, untracked, submodules } = parseStatus(result.output);
  for (const path of [...untracked, ...submodules]) files.delete(path);
  return { commit, files: new Map([...files].map(([path, { head = '' }]) => [path, head])), untracked };
}

/** The files with uncommitted changes among these files and folders. Ignored ones never count. Undefined without git. */
export async function dirtyAmong(top: string, paths: string[]): Promise<Set<string> | undefined> {
  const output = await git(top, statusArguments(paths.includes('') ? [] : paths));
  return output === undefined ? undefined : new Set(parseStatus(output).files.keys());
}

/** Those that git could give back as they are now: they are tracked, and have no uncommitted change. */
export async function cleanAmong(top: string, paths: string[]): Promise<Set<string>> {
  const tracked = fields(await git(top, ['--literal-pathspecs', 'ls-files', '-v', '-z', ...pathspecs(paths)]));
  const { files } = await readDirty(top, paths);
  return new Set(
    tracked.flatMap((entry) => (entry[0] === 'H' ? decode(entry.slice(2)) : [])).filter((path) => !files.has(path)),
  );
}

export async function ignoredAmong(top: string, paths: string[]): Promise<Set<string>> {
  const input = encode(paths.map((path) => `./${path}\0`).join(''));
  const output = input && (await git(top, ['check-ignore', '--stdin', '-z'], { input, allowOne: true }));
  return new Set(fields(output).map((path) => decode(path.slice(2))));
}

/** By path, each blob as a checkout would write it, after filters and with its line endings. One over `mostBytes` is left out. */
export async function readBlobs(
  top: string,
  blobs: Map<string, string>,
  mostBytes: number,
): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  if (blobs.size === 0) return contents;
  const sizes = await git(top, ['cat-file', '--batch-check=%(objectsize)'], {
    input: `${[...blobs.values()].join('\n')}\n`,
  });
  const sizeAt = sizes?.split('\n').map(Number) ?? [];
  const batches: [path: string, blob: string][][] = [];
  let left = 0;
  for (const [at, entry] of [...blobs].entries()) {
    const size = sizeAt[at] ?? Number.NaN;
    if (!(size <= mostBytes)) continue;
    if (size >= left) batches.push([]);
    left = (size >= left ? MOST_BYTES_AT_ONCE : left) - size;
    batches.at(-1)?.push(entry);
  }
  for (const batch of batches) {
    // The sizes that git prints are those before the filters, so a mark parts the files.
    const mark = randomUUID();
    const input = batch.map(([path, blob]) => `${blob} ${encode(path.replaceAll('\n', '_'))}\n`).join('');
    const output = await git(top, ['cat-file', `--batch=${mark}%(rest)`, '--filters'], {
      input,
      env: { GIT_LFS_SKIP_SMUDGE: '1' },
    });
    for (const [at, part] of (output?.split(mark).slice(1) ?? []).entries())
      contents.set(batch[at]?.[0] ?? '', Buffer.from(part.slice(part.indexOf('\n') + 1, -1), 'latin1'));
  }
  return contents;
}

export async function hasCommitSince(top: string, path: string, since: number): Promise<boolean> {
  const after = `--max-age=${Math.floor(since / 1000)}`;
  return Boolean(await git(top, ['--literal-pathspecs', 'rev-list', '-1', after, 'HEAD', '--', path]));
}

export interface Committed {
  added: string[];
  removed: string[];
}

/** By path, the lines that commits on any branch have changed since a time, apart from those that `known` has already. */
export async function committedSince(top: string, time: number, known: string): Promise<Map<string, Committed>> {
  const range = [
    '--ignore-missing',
    'HEAD',
    '--branches',
    ...(known ? [`^${known}`] : []),
    `--max-age=${Math.floor(time / 1000) - 2}`,
  ];
  const format = [
    '--format=',
    '-U0',
    '-m',
    '--root',
    '--no-renames',
    '--no-ext-diff',
    '--no-textconv',
    '--no-color',
    '--no-prefix',
    '--no-show-signature',
  ];
  const changes = new Map<string, Committed>();
  const log = await git(top, ['log', ...range, ...format, '--'], { settings: ['core.quotePath=false'] });
  for (const diff of (log ?? '').split(/^diff --git /m).slice(1)) {
    const names = diff.slice(0, diff.indexOf('\n'));
    const path = decode(names.slice(0, (names.length - 1) / 2));
    const { added, removed } = changes.get(path) ?? { added: [], removed: [] };
    changes.set(path, { added, removed });
    for (const [, sign, line] of diff.slice(diff.search(/^@@|$(?![\s\S])/m)).matchAll(/^([-+])([^\n]*\n)/gm))
      (sign === '+' ? added : removed).push(line ?? '');
  }
  return changes;
}
