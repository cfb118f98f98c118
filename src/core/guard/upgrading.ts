// Gives a journal what a version without journals knew of its checkout. That version kept a folder `sessions/` in the home.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, statOf } from '../../base/files.js';
import { carryAuthors, carryCopies } from '../../journal/carrying.js';
import type { Journal } from '../../journal/journal.js';
import { look } from '../../journal/looking.js';
import { summariesAt } from '../../store/summaries.js';
import { tryToWrite } from '../bookkeeping.js';
import { accountOf, type Context } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { checkoutId } from '../rooms/scope.js';
import { readCompany } from './company.js';

const sessionsIn = (home: string): string => join(home, 'sessions');

export const isUpgradeDue = ({ home }: Settings, { tables }: Journal): boolean =>
  existsSync(sessionsIn(home)) && tables.fact('carried') === undefined;

export const carryOldCopies = ({ home }: Settings): Promise<boolean> => carryCopies(home);

/** What cannot be done by the deadline, or without the store, is left to the next look. */
export async function upgrade(context: Context, journal: Journal, deadline: number): Promise<void> {
  const { store, settings } = context;
  if (!isUpgradeDue(settings, journal) || !(await carryCopies(settings.home, deadline))) return;
  const checkout = checkoutId(accountOf(settings), journal.top);
  const summaries = await tryToWrite(store.read((tx) => summariesAt(tx, checkout), deadline));
  if (!summaries) return;
  const company = () => readCompany(context, journal.top);
  await look(journal, { keepsContent: settings.saveCopies, company, deadline });
  await journal.write((tables) => {
    if (tables.fact('carried') === undefined) carryAuthors(tables, summaries, settings.saveCopies);
    tables.setFact('carried', 1);
  }, deadline);
}

/** Empties the folder at once. It stays for a while, as the sign that a checkout may have work to carry over. */
export function deleteOldSessions(home: string, before: number): void {
  const folder = sessionsIn(home);
  for (const name of namesIn(folder)) rmSync(join(folder, name), { recursive: true, force: true });
  if ((statOf(folder)?.mtimeMs ?? before) < before) rmSync(folder, { recursive: true, force: true });
}
