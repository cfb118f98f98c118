// Bringing a checkout's journal up to date. Whatever goes wrong stops no agent, and is kept for the person.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { attempt, errorText } from '../../base/errors.js';
import { peek } from '../../base/files.js';
import { visible } from '../../base/text.js';
import { folderOf, Journal, setAsideIfDamaged } from '../../journal/journal.js';
import { look } from '../../journal/looking.js';
import type { Context } from '../config/context.js';
import { readCompany } from './company.js';
import { carryOldCopies, upgrade } from './upgrading.js';

export interface Sighted {
  /** Undefined if it cannot even be read. */
  journal: Journal | undefined;
  /** Whether git has answered and the journal has been written. If not, it is as an earlier look left it. */
  hasLooked: boolean;
  /** Uncommitted files whose present state is not in the journal, so that nobody is known to be their author. */
  unrecorded: string[];
  /** Sentences for the person. */
  troubles: string[];
}

const troubleFile = (home: string, top: string): string => join(folderOf(home, top), 'trouble');

/** What went wrong at the last look that saw the whole checkout, or since. */
export function troublesOf(home: string, top: string): string[] {
  const text = peek(troubleFile(home, top));
  // A full disk lets the file be made, but not written.
  if (text === '') return [visible(`In ${top} ${cannotRecord('the disk is full')}.`)];
  return text?.split('\n') ?? [];
}

export const cannotRecord = (error: unknown): string =>
  `changes cannot be recorded (${errorText(error)}), so new work has no copy and no known author`;

/** Saves the problems for the person to see, and returns them as sentences. */
export function keepTroubles(home: string, top: string, problems: string[]): string[] {
  const troubles = problems.map((problem) => visible(`In ${top} ${problem}.`));
  attempt(() => writeFileSync(troubleFile(home, top), troubles.join('\n'), { mode: 0o600 }));
  return troubles;
}

/** Makes the journal if there is none. With `paths`, from the checkout's top, looks at those files only. */
export async function lookAt(
  context: Context,
  top: string,
  paths?: string[],
  deadline = steadyNow() + 20_000,
): Promise<Sighted> {
  const { home, saveCopies } = context.settings;
  const sighted: Sighted = { journal: undefined, hasLooked: false, unrecorded: [], troubles: [] };
  const problems: string[] = [];
  for (let tries = 2; tries > 0 && !sighted.hasLooked; tries--) {
    try {
      sighted.journal = await Journal.open(home, top, deadline);
      await upgrade(context, sighted.journal, deadline);
      const company = async () => {
        const found = await readCompany(context, top);
        // After a trouble, a call may have gone unrecorded. Even on a full disk, an empty file says that there was one.
        return found && existsSync(troubleFile(home, top)) ? { ...found, hasUnhooked: true } : found;
      };
      const { unrecorded, troubles } = await look(sighted.journal, {
        paths,
        keepsContent: saveCopies,
        company,
        deadline,
      });
      Object.assign(sighted, { hasLooked: true, unrecorded });
      problems.push(...troubles);
    } catch (error) {
      const aside = setAsideIfDamaged(home, top, error);
      if (aside) sighted.journal = undefined;
      else tries = 0;
      problems.push(
        aside
          ? `the journal was damaged and has begun anew, so what was uncommitted counts as yours. The old one is ${aside}`
          : cannotRecord(error),
      );
    }
  }
  if (problems.length > 0) sighted.troubles = keepTroubles(home, top, problems);
  else if (!paths) attempt(() => rmSync(troubleFile(home, top), { force: true }));
  return sighted;
}

/** For a command or a view: the checkout's journal if it has one, as fresh as can be had. In a sandbox, that is as the last hook left it. */
export async function freshJournal(context: Context, top: string): Promise<Journal | undefined> {
  await carryOldCopies(context.settings);
  const exists = await Journal.find(context.settings.home, top).catch(() => true);
  return exists ? (await lookAt(context, top)).journal : undefined;
}
