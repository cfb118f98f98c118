// The fresh view: what others have done to the files that an agent has seen. Only the question of company needs the store.
import { join } from 'node:path';
import { steadyNow } from '../../base/clock.js';
import { statOf } from '../../base/files.js';
import { groupBy } from '../../base/lists.js';
import { realPath } from '../../base/paths.js';
import { shellWord } from '../../base/quoting.js';
import { ignoredAmong } from '../../git/dirty.js';
import { hasHeadChanged } from '../../journal/head-news.js';
import type { Journal } from '../../journal/journal.js';
import { isBehind } from '../../journal/looking.js';
import { dueNews, type News, newsOf, takeNews } from '../../journal/news.js';
import { forgetSeen, glimpse, see, settle, staleFiles, unseenAmong } from '../../journal/seen.js';
import type { SeenRow } from '../../journal/tables.js';
import { allWork } from '../../journal/work.js';
import type { Context } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { readCompany } from './company.js';
import { workCommand } from './offers.js';
import { byCheckout, type Recorder } from './recorder.js';

const PATIENCE_MS = 100;
/** A command that shows the rest names its files only if they are so few. */
const MOST_NAMED = 3;

const inTime = (): number => steadyNow() + PATIENCE_MS;

/** Records that a call has named these. They are absolute, and need not be files. This starts no git, and never fails. */
export async function noteSeen(settings: Settings, recorder: Recorder, named: () => string[]): Promise<void> {
  const { name } = recorder;
  if (name === undefined) return;
  try {
    const files = named()
      .flatMap((path) => (statOf(path) ? realPath(path) : []))
      .filter((file) => statOf(file)?.isFile());
    if (files.length === 0) return;
    const found = byCheckout([...new Set(files)]);
    for (const journal of await recorder.journals()) {
      const paths = unseenAmong(journal.tables, name, found.get(journal.top) ?? []);
      const glimpses = paths.flatMap((path) =>
        path.startsWith('.git/') ? [] : glimpse(journal.top, path, settings.saveCopies),
      );
      if (glimpses.length > 0) await journal.write((tables) => see(tables, name, glimpses), inTime());
    }
  } catch {}
}

/** The model has a new conversation. */
export async function forgetAllSeen(recorder: Recorder): Promise<void> {
  const { name } = recorder;
  if (name === undefined) return;
  for (const journal of await recorder.journals())
    await journal.write((tables) => forgetSeen(tables, name), inTime()).catch(() => {});
}

/** A peer's hook has looked at what that peer did. So git is started only for a change that no hook has seen, such as the person's. */
async function catchUp(
  journal: Journal,
  settings: Settings,
  recorder: Recorder,
  name: string,
  hasCompany: () => Promise<boolean>,
): Promise<void> {
  const { top, tables } = journal;
  const isUnrecorded = ({ path }: SeenRow): boolean =>
    isBehind(journal, { paths: [path] }) && !((statOf(join(top, path))?.ctimeMs ?? Infinity) < tables.lookedAt);
  let stale = staleFiles(tables, top, name);
  const unrecorded = stale.filter(isUnrecorded).map(({ path }) => path);
  let ignored = new Set<string>();
  if ((unrecorded.length > 0 || hasHeadChanged(journal)) && (await hasCompany())) {
    await recorder.look(top);
    stale = staleFiles(tables, top, name);
    // A log that keeps growing must not start git at every hook.
    ignored = await ignoredAmong(
      top,
      stale.flatMap(({ path }) => (unrecorded.includes(path) ? path : [])),
    );
  }
  const settled = stale
    .map((row) => ({ row, now: glimpse(top, row.path, settings.saveCopies) }))
    .filter(({ row }) => ignored.has(row.path) || !isUnrecorded(row));
  if (settled.length > 0)
    await journal.write(() => {
      for (const { row, now } of settled) settle(tables, row, now, ignored.has(row.path));
    }, inTime());
}

/** `shownBy` says which command shows the whole of a change: the `diff` of its author, or git's from a commit. */
export type Notice = News & { top: string; shownBy?: 'author' | 'git' | undefined };

function noticeOf({ top, tables }: Journal, news: News, saveCopies: boolean): Notice {
  if (!saveCopies || (news.kind !== 'changed' && news.kind !== 'holds')) return { ...news, top };
  if (allWork(tables, [news.path]).some(({ by }) => by === news.by)) return { ...news, top, shownBy: 'author' };
  const isCommitted = news.kind === 'changed' && news.head !== '' && news.head !== tables.fact('commit');
  return { ...news, top, shownBy: isCommitted ? 'git' : undefined };
}

/**
 * Undefined if there is nothing to tell. Otherwise the function that takes the notices, after which no other hook gets
 * them: call it last. What a peer did before it left is still told, unless `resumes` says that the agent was not there.
 */
export async function findNotices(
  context: Context,
  recorder: Recorder,
  resumes: boolean,
): Promise<(() => Promise<Notice[]>) | undefined> {
  const { name } = recorder;
  const { settings } = context;
  if (name === undefined) return undefined;
  const due: Journal[] = [];
  for (const journal of await recorder.journals()) {
    let company: ReturnType<typeof readCompany> | undefined;
    /** Undefined if the store cannot say in time. */
    const hasOther = async (): Promise<boolean | undefined> => {
      company ??= readCompany(context, journal.top);
      return (await company)?.hasOther(name);
    };
    await catchUp(journal, settings, recorder, name, async () => (await hasOther()) === true).catch(() => {});
    const news = dueNews(journal, name);
    const isTold = news && ((news.isOfAgent && !resumes) || (await hasOther()));
    if (isTold) due.push(journal);
    else if (isTold === false) await journal.write(() => takeNews(journal, name), inTime());
  }
  const take = async (journal: Journal): Promise<Notice[]> => {
    const taken = await journal.write(() => takeNews(journal, name), inTime());
    return newsOf(journal.tables, name, taken, settings.saveCopies).map((news) =>
      noticeOf(journal, news, settings.saveCopies),
    );
  };
  if (due.length === 0) return undefined;
  return async () => (await Promise.all(due.map((journal) => take(journal).catch(() => [])))).flat();
}

/** A note that names a commit has told of it already. */
export function besideNotes(notices: Notice[], notes: string[]): Notice[] {
  const isNamed = (commit: string): boolean => commit !== '' && notes.some((note) => note.includes(commit.slice(0, 7)));
  return notices.filter((notice) => notice.kind !== 'committed' || !notice.commits.every(isNamed));
}

/** The commands that show these notices in full. Each runs from any folder. */
export function commandsToShow(settings: Settings, notices: Notice[]): string[] {
  const files = notices.flatMap((notice) => (notice.shownBy && 'path' in notice ? notice : []));
  const groups = groupBy(files, ({ top, shownBy, by }) => `${top}\n${shownBy === 'author' ? by : ''}`);
  return [...groups.values()].map((group) => {
    const [first, all] = [group[0], [...new Set(group.map(({ path }) => path))]];
    const paths = all.length > MOST_NAMED ? [] : all;
    if (first.shownBy === 'author' || !('head' in first))
      return workCommand(settings, first.top, ['diff'], [first.by], paths);
    return ['git', '-C', first.top, 'diff', first.head.slice(0, 12), 'HEAD', '--', ...paths.map((path) => `./${path}`)]
      .map(shellWord)
      .join(' ');
  });
}
