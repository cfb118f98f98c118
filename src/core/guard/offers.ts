// What a denial offers in place of staging, committing or discarding: git for whole files, and our own commands for lines.
import { basename } from 'node:path';
import { attempt } from '../../base/errors.js';
import { exactRelative } from '../../base/paths.js';
import { someNames } from '../../base/text.js';
import { allWork } from '../../journal/work.js';
import type { EffectOf, Rerun } from '../../shell/effects.js';
import { ownCommand, type Settings } from '../config/settings.js';
import type { Owners, Shares } from './owners.js';

/** More files than this are not named if they are all of the caller's work. */
const MOST_NAMED = 20;

/** One part of a command, and whose work its files hold. */
export interface Taking extends Shares {
  effect: EffectOf<'discard' | 'stage'>;
}

/** `commit` or `undo`, for these authors and these paths from the top. It runs from any folder. */
export function workCommand(
  settings: Settings,
  top: string,
  words: string[],
  authors: string[],
  paths: string[],
): string {
  const named = paths.map((path) => (/^[-~]|^file:/i.test(path) ? `./${path}` : path));
  return ownCommand(settings, [...words, ...authors.flatMap((name) => ['--agent', name]), '--project', top, ...named]);
}

/** `try` with these authors' work, or with nobody's. It runs from any folder. */
export function tryLine(settings: Settings, authors: string[], { folder, words }: Rerun, keep = false): string {
  const whose = authors.length > 0 ? authors.flatMap((name) => ['--agent', name]) : ['--base'];
  return ownCommand(settings, ['try', ...whose, ...(keep ? ['--keep'] : []), '--project', folder, '--', ...words]);
}

/** A longer command is more than a hook should repeat. */
const LONGEST_TRIED = 400;

/** As `tryLine`, but undefined for a command that is too long, or names the checkout and so would not run in the copy. */
export function tryCommand(settings: Settings, top: string, authors: string[], rerun: Rerun): string | undefined {
  const line = rerun.words.join(' ');
  return line.length > LONGEST_TRIED || line.includes(top) ? undefined : tryLine(settings, authors, rerun);
}

/** The files for our command. It cannot tell one agent's subagents apart, nor take what is not recorded. */
function filesByLines(takings: Taking[]): Set<string> {
  const commits = takings.filter(({ effect }) => effect.commits);
  const parts = commits.length > 0 ? commits : takings;
  const mixed = new Set(
    takings.flatMap(({ victims }) =>
      [...victims].flatMap(([{ standing }, files]) => (standing === 'sibling' || standing === 'unknown' ? files : [])),
    ),
  );
  const [alone = [], shared = []] = (['alone', 'shared'] as const).map((which) =>
    parts.flatMap((part) => {
      const possible = new Set(part.effect.byLines);
      return part[which].filter((file) => possible.has(file) && !mixed.has(file));
    }),
  );
  // A git commit of named files is never offered: under a hook that formats, it leaves the index stale.
  return new Set(commits.length > 0 || shared.length > 0 ? [...alone, ...shared] : []);
}

function ourOffer(takings: [Taking, ...Taking[]], files: Set<string>, owners: Owners, settings: Settings): string[] {
  const { kind, top } = takings[0].effect;
  const [name, tables] = [owners.agent?.name, owners.tablesOf(top)];
  if (files.size === 0 || !name || !tables) return [];
  const paths = new Set([...files].map((file) => exactRelative(top, file)).sort());
  const work = (attempt(() => allWork(tables)) ?? []).filter(({ by }) => by === name);
  const isAll = paths.size > MOST_NAMED && work.every(({ path }) => paths.has(path));
  // Given no file, the command asks before it takes probable work, which may be a peer's.
  const isProbable = work.some(({ path, sure }) => !sure && paths.has(path));
  const message =
    takings.find(({ effect }) => effect.message)?.effect.message ??
    `Update ${someNames(
      [...paths].map((path) => basename(path)),
      3,
    )}`;
  const paragraphs = message.trim().split('\n\n');
  const words = kind === 'stage' ? ['commit', ...paragraphs.flatMap((text) => ['-m', text])] : ['undo'];
  return [workCommand(settings, top, words, [name], isAll || isProbable ? [] : [...paths])];
}

/** For the parts of a command that are of one kind and in one checkout. */
export function offerFor(
  takings: [Taking, ...Taking[]],
  owners: Owners,
  settings: Settings,
): { offer: string | undefined; isByLines: boolean } {
  const files = filesByLines(takings);
  const ours = ourOffer(takings, files, owners, settings);
  const gits = takings.flatMap(({ effect, alone, victims }) => {
    const rest = alone.filter((file) => !files.has(file));
    return (victims.size > 0 && rest.length > 0 && effect.offer(rest)) || [];
  });
  return { offer: [...new Set([...gits, ...ours])].join(' && ') || undefined, isByLines: ours.length > 0 };
}
