import { decode, git } from './run.js';
import { inside } from './scratch.js';

const MAX_DIFF_BYTES = 64 * 1024;

/** A unified diff of one file. */
export interface Diff {
  text: string;
  /** Whether its end is missing. */
  truncated: boolean;
}

/** The path is in bytes, as git gave it. */
export async function diffOf(scratch: string, top: string, from: string, to: string, path: string): Promise<Diff> {
  // The name may also be that of a folder, whose files were not asked for.
  const only = [`:(literal)${decode(path)}`, `:(literal,exclude)${decode(path)}/`];
  const args = ['diff-tree', '-r', '-p', '--no-renames', from, to, '--', ...only];
  const bytes = await git(top, args, { ...inside(scratch), settings: ['core.quotePath=false'] });
  if (bytes === undefined) return { text: '', truncated: true };
  const truncated = bytes.length > MAX_DIFF_BYTES;
  return {
    text: decode(truncated ? bytes.slice(0, bytes.lastIndexOf('\n', MAX_DIFF_BYTES - 1) + 1) : bytes),
    truncated,
  };
}

/** Lines that were changed together. `from` and `to` are line numbers in the old version, and `to` is not part of it. */
interface Run {
  from: number;
  to: number;
  lines: string[];
}

function runsOf({ text }: Diff): Run[] {
  const runs: Run[] = [];
  let at: number | undefined;
  for (const line of text.split('\n')) {
    const start = /^@@ -(\d+)/.exec(line)?.[1];
    if (start !== undefined) at = Number(start);
    else if (line.startsWith('diff ')) at = undefined;
    else if (at !== undefined && line.startsWith(' ')) at++;
    else if (at !== undefined && /^[+-]/.test(line)) {
      const last = runs.at(-1);
      const run = last?.to === at ? last : { from: at, to: at, lines: [] };
      if (run !== last) runs.push(run);
      if (line.startsWith('-')) run.to = ++at;
      run.lines.push(line);
    }
  }
  return runs;
}

/** The removed and added lines of the part of their change that lies nearest to a different change of ours. */
export function clashingLines(ours: Diff, theirs: Diff): string[] {
  const [own, other] = [runsOf(ours), runsOf(theirs)];
  const alsoOurs = new Set(own.map(({ lines }) => lines.join('\n')));
  const distanceOf = ({ from, to }: Run): number =>
    Math.min(Number.MAX_SAFE_INTEGER, ...own.map((run) => Math.max(0, run.from - to, from - run.to)));
  const candidates = other
    .filter(({ lines }) => !alsoOurs.has(lines.join('\n')))
    .map((run) => ({ lines: run.lines, distance: distanceOf(run) }));
  return candidates.sort((a, b) => a.distance - b.distance)[0]?.lines ?? [];
}
