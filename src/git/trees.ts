// Making trees and index entries from versions of files, beside the checkout's own index and files.

import { mkdirSync, mkdtempSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../base/errors.js';
import { visible } from '../base/text.js';
import type { Checkout } from './checkout.js';
import { decode, encode, fields, type GitOptions, pathspecs, runGit } from './run.js';

/** A file as it would be on disk. Undefined stands for none. */
export type Content = { bytes: Buffer; mode: number } | undefined;

/** By path, a mode and a blob, as in `100644 5716ca…`. Empty where there is no file. */
export type Entries = Map<string, string>;

/** Git's output. A complaint of a filter that git would pass over is a failure too. */
export async function mustGit(top: string, args: string[], options?: GitOptions): Promise<string> {
  const { output, complaint = 'it is not installed' } = (await runGit(top, args, options)) ?? {};
  if (output !== undefined && !/^error: /m.test(complaint)) return output;
  throw new Refusal('unavailable', `git ${args[0]} failed: ${visible(complaint.trim())}`, 'Nothing was changed.');
}

/** The tree of `base`, or an empty one, with these files in it. Git's filters and line endings apply, as in `git add`. */
export async function treeWith(
  { gitDir }: Checkout,
  scratch: string,
  base: string,
  files: Map<string, Content>,
  env: Record<string, string> = {},
): Promise<string> {
  const folder = mkdtempSync(join(scratch, 'files-'));
  for (const [path, content] of files) {
    if (!content) continue;
    const file = join(folder, path);
    mkdirSync(dirname(file), { recursive: true });
    if ((content.mode & 0o170000) === 0o120000) symlinkSync(content.bytes, file);
    else writeFileSync(file, content.bytes, { mode: content.mode & 0o100 ? 0o700 : 0o600 });
  }
  const options = {
    env: { ...env, GIT_DIR: gitDir, GIT_WORK_TREE: folder, GIT_INDEX_FILE: `${folder}.index` },
    settings: ['core.splitIndex=false', 'core.sparseCheckout=false', 'index.sparse=false', 'core.safecrlf=false'],
  };
  await mustGit(folder, ['read-tree', base || '--empty'], options);
  // A file may take the place of a folder, so what is gone goes first.
  for (const [flags, isThere] of [
    [['--force-remove'], false],
    [['--add', '--replace'], true],
  ] as const) {
    const input = [...files]
      .flatMap(([path, content]) => ((content !== undefined) === isThere ? `${encode(path)}\0` : []))
      .join('');
    if (input) await mustGit(folder, ['update-index', ...flags, '-z', '--stdin'], { ...options, input });
  }
  return (await mustGit(folder, ['write-tree'], options)).trim();
}

const entryOf = (mode = '', id = ''): string => (/^0*$/.test(mode) ? '' : `${mode} ${id}`);

/** The files that differ between two trees, as each has them. `from` may be empty. */
export async function differences(top: string, from: string, to: string): Promise<{ before: Entries; after: Entries }> {
  const start = from || (await mustGit(top, ['hash-object', '-t', 'tree', '--stdin'], { input: '' })).trim();
  const parts = fields(await mustGit(top, ['diff-tree', '-r', '-z', '--no-renames', start, to]));
  const [before, after]: [Entries, Entries] = [new Map(), new Map()];
  for (let at = 0; at < parts.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (parts[at] ?? '').slice(1).split(' ');
    before.set(decode(parts[at + 1] ?? ''), entryOf(oldMode, oldId));
    after.set(decode(parts[at + 1] ?? ''), entryOf(newMode, newId));
  }
  return { before, after };
}

/** What the checkout's index has for these files. */
export async function indexEntries(top: string, paths: string[]): Promise<Entries> {
  const entries: Entries = new Map(paths.map((path) => [path, '']));
  const listed = await mustGit(top, ['--literal-pathspecs', 'ls-files', '-s', '-z', ...pathspecs(paths)]);
  for (const line of fields(listed)) {
    const [[mode, id], path] = [line.split(' '), decode(line.slice(line.indexOf('\t') + 1))];
    if (entries.has(path)) entries.set(path, entryOf(mode, id));
  }
  return entries;
}

/** The input of `git update-index -z --index-info`. `hashLength` is that of the repository's ids. */
export function indexInfo(entries: Entries, hashLength: number): Buffer {
  const sorted = [...entries].sort(([, a], [, b]) => a.length - b.length);
  return Buffer.from(sorted.map(([path, entry]) => `${entry || `0 ${'0'.repeat(hashLength)}`}\t${path}\0`).join(''));
}
