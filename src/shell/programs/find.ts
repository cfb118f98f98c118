// `find` with tests that all have to hold. One with `-o`, or with a test of time or size, is not followed.

import { basename } from 'node:path';
import { MOST_RUNS } from '../budget.js';
import { isBelow, isTrackedChange, isUntracked } from '../git/worktree.js';
import { matcher } from '../globs.js';
import { type Call, DONE, type Outcome, type Program, printed, subshell, UNSURE } from '../program.js';
import { isKnown, UNKNOWN } from '../unknown.js';

interface Found {
  path: string;
  kind: string | undefined;
}
type Test = (found: Found) => boolean;

/** The rest are not followed, so that the first are not lost to the limits on a command. */
const MOST_FOUND = 3000;
const KINDS: Record<string, string> = { f: 'file', d: 'folder', l: 'link' };

function matching(pattern: string, textOf: (path: string) => string): Test {
  const matches = matcher(pattern);
  return ({ path }) => matches(textOf(path));
}

const TESTS = new Map<string, (value: string) => Test>([
  ['-name', (value) => matching(value, basename)],
  ['-iname', (value) => matching(value.toLowerCase(), (path) => basename(path).toLowerCase())],
  ['-path', (value) => matching(value, String)],
  ['-type', (value) => (found) => found.kind === KINDS[value]],
]);

/** In a large tree, only the uncommitted files are gone through, tracked ones first: nobody has work in the others. */
async function below({ scene }: Call, root: string, depth: number | undefined) {
  const worktree = depth !== 1 && scene.disk.isLarge(root) ? scene.worktreeAt(root) : undefined;
  if (!worktree) return [...scene.disk.walk(root, depth)];
  await worktree.load();
  const start = worktree.relative(root);
  return [isTrackedChange, isUntracked]
    .flatMap((test) => worktree.where((versions) => test(versions) && versions.work !== undefined))
    .filter(isBelow([start]))
    .map((file) => ({ names: file.slice(start ? start.length + 1 : 0).split('/'), kind: 'file' }))
    .filter(({ names }) => names.length <= (depth ?? Infinity));
}

async function search(call: Call, starts: string[], words: string[]): Promise<Found[] | undefined> {
  const { scene, shell } = call;
  const tests: Test[] = [];
  const depths = new Map([
    ['-mindepth', 0],
    ['-maxdepth', Infinity],
  ]);
  for (let at = 0; at < words.length; at += 2) {
    const negated = words[at] === '!' || words[at] === '-not';
    if (negated) at++;
    const [name = '', value] = words.slice(at, at + 2);
    if (value === undefined || value.length > 1000) return undefined;
    const test = TESTS.get(name)?.(value);
    if (test) tests.push((found) => test(found) !== negated);
    else if (depths.has(name)) depths.set(name, Number(value));
    else return undefined;
  }
  if (tests.length > 20) return undefined;
  const trees = await Promise.all(
    starts.map((start) => below(call, scene.disk.locate(shell.cwd, start), depths.get('-maxdepth'))),
  );
  return starts.flatMap((start, at) =>
    (trees[at] ?? [])
      .filter(({ names }) => names.length >= (depths.get('-mindepth') ?? 0))
      .map(({ names, kind }) => ({ path: [names.length ? start.replace(/\/$/, '') : start, ...names].join('/'), kind }))
      .filter((found) => tests.every((test) => test(found)))
      .slice(0, MOST_FOUND),
  );
}

async function act(call: Call, [action, ...words]: string[], found: Found[]): Promise<Outcome> {
  const { shell, follow } = call;
  const paths = found.map(({ path }) => path);
  if (action === '-delete' && words.every((word) => word === '-print')) {
    const files = found.flatMap(({ path, kind }) => (kind === 'folder' ? [] : path));
    return follow({ words: ['rm', '-f', '--', ...files] }, shell);
  }
  if (action !== '-exec') {
    if (words[0] === '-delete' && action === '-print') return act(call, words, found);
    return words.length > 0 || paths.some((path) => path.includes('\n')) ? UNSURE : printed(paths);
  }
  const command = words.slice(0, -1);
  if (paths.length === 0) return DONE;
  if (command.includes(';') || command.includes('+')) return UNSURE;
  if (words.at(-1) === '+') return follow({ words: [...command.slice(0, -1), ...paths] }, subshell(shell));
  if (words.at(-1) !== ';') return UNSURE;
  for (const path of paths.slice(0, MOST_RUNS))
    await follow({ words: command.map((word) => word.split('{}').join(path)) }, subshell(shell));
  return UNSURE;
}

export const find: Program = {
  nature(args) {
    if (args.includes('-delete')) return 'changes';
    const runs = args.filter((arg) => /^-(exec|ok|fprint|fls)/.test(arg));
    if (runs.length === 0) return 'reads';
    if (runs.length > 1 || runs[0] !== '-exec') return 'unknown';
    return { words: args.slice(args.indexOf('-exec') + 1).map((word) => (word === '{}' ? UNKNOWN : word)) };
  },
  async predict(call) {
    const { args, shell } = call;
    const indexOf = (pattern: RegExp) => [...args, '-print'].findIndex((arg) => pattern.test(arg));
    const [tests, action] = [indexOf(/^[-!(]/), indexOf(/^-(delete|exec|print0?)$/)];
    if (![shell.cwd, ...args.slice(0, action)].every(isKnown)) return UNSURE;
    const found = await search(call, tests > 0 ? args.slice(0, tests) : ['.'], args.slice(tests, action));
    return found ? act(call, args.slice(action), found) : UNSURE;
  },
};
