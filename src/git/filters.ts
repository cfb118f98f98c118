import { decode, encode, fields, filterSettings, git, isProjectCodeOff } from './run.js';

/** Those files that git cannot read rightly now, because their filter is a command and may not run. */
export async function needingFilters(top: string, paths: string[]): Promise<Set<string>> {
  const settings = isProjectCodeOff() && paths.length > 0 ? await filterSettings(top) : [];
  if (settings.length === 0) return new Set();
  const input = encode(paths.map((path) => `./${path}\0`).join(''));
  const output = await git(top, ['check-attr', '--stdin', '-z', 'filter'], { input });
  // For each path in turn: the path, the attribute, and its value.
  const answers = fields(output).map(decode);
  const hasFilter = (at: number): boolean => settings.some((name) => name.startsWith(`filter.${answers[3 * at + 2]}.`));
  return new Set(paths.filter((_, at) => output === undefined || hasFilter(at)));
}
