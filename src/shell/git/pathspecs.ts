// Which files a command's pathspecs mean. A plain path needs no process; any pattern or magic is put to git.
import { resolve } from 'node:path';
import { isWithin } from '../../base/paths.js';
import type { Versions } from '../../git/status.js';
import { isKnown } from '../unknown.js';
import type { GitCall } from './subcommand.js';
import { isBelow } from './worktree.js';

type Matches = (file: string) => boolean;

const EXCLUDES = /^:(\/?[!^]|\([^)]*exclude)/;
const LONGEST_SPECS = 100_000;

/** The file or folder that a pathspec names, if it is only a name. */
function rootOf({ cwd, worktree, literal, scene }: GitCall, spec: string): string | undefined {
  if (spec === ':/' && !literal) return '';
  // For most of git's commands a file such as `[id].ts` ends the search, although its name is a pattern too.
  const isFile = spec.includes('[') && scene.disk.kind(scene.disk.locate(cwd, spec)) !== undefined;
  const name =
    literal || isFile ? spec : (/^:\(literal\)(.+)/s.exec(spec)?.[1] ?? (/^:|[*?[\\]/.test(spec) ? '' : spec));
  if (!name) return undefined;
  const path = isWithin(worktree.top, resolve(cwd, name)) ? resolve(cwd, name) : scene.disk.locate(cwd, name);
  return isKnown(path) && isWithin(worktree.top, path) ? worktree.relative(path) : undefined;
}

/** Nothing if git would refuse them. Those that we do not know match nothing. */
export async function matching(call: GitCall, specs: string[], source = 'HEAD'): Promise<Matches | undefined> {
  const known = specs.filter(isKnown);
  const roots = known.flatMap((spec) => rootOf(call, spec) ?? []);
  if (roots.length === known.length) return isBelow(roots);
  if (known.length < specs.length || known.join().length > LONGEST_SPECS) return () => false;
  const flags = ['--cached', '--others', '--exclude-standard'];
  const list = (more: string[]) => call.worktree.list(call.cwd, [...flags, ...more], known);
  // Before the first commit there is no tree to add.
  const listed = (isKnown(source) ? await list([`--with-tree=${source}`]) : undefined) ?? (await list([]));
  if (!listed) return undefined;
  const files = new Set(listed);
  return (file) => files.has(file);
}

/** As `matching`, for a command that fails unless each pathspec matches a file that it can use. */
export async function matchingEach(
  call: GitCall,
  specs: string[],
  isUsable: (versions: Versions, file: string) => boolean,
  { source = 'HEAD', others = [] as string[], mayBeNew = false } = {},
): Promise<Matches | undefined> {
  const { worktree, scene, cwd } = call;
  const all = await matching(call, specs, source);
  if (!all) return undefined;
  for (const spec of specs.filter((each) => isKnown(each) && !EXCLUDES.test(each))) {
    if (mayBeNew && (scene.unsure || scene.disk.kind(scene.disk.locate(cwd, spec)))) continue;
    const matches = specs.length === 1 ? all : await matching(call, [spec], source);
    const fits = (file: string) => matches?.(file) === true && isUsable(worktree.get(file), file);
    if (others.some(fits) || worktree.where((_, file) => fits(file)).length > 0) continue;
    const tracked = await worktree.tracked();
    if (fits(rootOf(call, spec) ?? '')) continue;
    scene.budget.spend('comparisons', tracked.size);
    if (![...tracked].some(fits)) return undefined;
  }
  return all;
}

export const isInIndex = ({ index }: Versions): boolean => index !== undefined;
export const isKnownToGit = ({ head, index }: Versions): boolean => index !== undefined || head !== undefined;
