// `undo`: one author's work leaves the files and the index, and every other line stays where it is.
import { join } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { HUMAN } from '../../base/person.js';
import { someNames, visible } from '../../base/text.js';
import { land, refuseIfReadOnly, refuseIfUnfinished } from '../../git/committing.js';
import { needingFilters } from '../../git/filters.js';
import { withScratchFolder } from '../../git/scratch-folder.js';
import { type Content, differences, indexEntries, treeWith } from '../../git/trees.js';
import { isOpaque } from '../../journal/lines.js';
import { whyNotWritable, writeVersion } from '../../journal/restoring.js';
import { applyTo, diskWithout } from '../../journal/shares.js';
import { rememberUndone } from '../../journal/undone.js';
import { readVersion, versionOf } from '../../journal/versions.js';
import { contentOf, headsOf, textLines, versionsInGit } from './contents.js';
import { refuseIfBuiltOn } from './foundations.js';
import { asOwnCall, inTurn } from './own-call.js';
import {
  choiceOfProbable,
  commandFor,
  fingerprintOf,
  journalOf,
  pathsOf,
  type Request,
  type Selection,
  select,
} from './selection.js';

export interface Undone {
  paths: string[];
  /** The numbers that `restore --loss` takes. None where the journal cannot be written, as in a sandbox. */
  losses: number[];
}

async function filesWithout({ journal, shares, counts }: Selection): Promise<Map<string, Content>> {
  const heads = await headsOf(journal.top, shares);
  return new Map(
    shares.map(({ path, weave, isWhole, digest, mode }) => {
      const obstacle = whyNotWritable(journal.top, join(journal.top, path));
      if (digest !== '' && (obstacle || !journal.tables.blob(digest)))
        throw new Refusal(
          'not-allowed',
          visible(`${path} ${obstacle ?? 'has no copy, so it could not be had back'}.`),
          'Nothing was changed. Name only other files.',
        );
      const head = heads.get(path);
      const lines = isWhole ? textLines(head) : diskWithout(weave, counts, textLines(head));
      return [
        path,
        contentOf(journal, path, lines, [digest ? { digest: '', mode, size: 0, bytes: undefined } : undefined, head]),
      ];
    }),
  );
}

/** Takes the work out of the index, where it was staged. */
async function unstage({ checkout }: Request, { journal, head, shares, counts }: Selection): Promise<void> {
  const { top } = checkout;
  const entries = await indexEntries(
    top,
    shares.map(({ path }) => path),
  );
  const staged = shares.filter((share) => entries.get(share.path) !== share.head);
  if (staged.length === 0) return;
  refuseIfReadOnly(checkout);
  const before = new Map(staged.map(({ path }) => [path, entries.get(path) ?? '']));
  const [versions, heads] = await Promise.all([versionsInGit(top, before), headsOf(top, staged)]);
  const files = new Map<string, Content>();
  for (const { path, weave, isWhole } of staged) {
    const lines = textLines(versions.get(path));
    if (isWhole && lines.some(isOpaque)) continue;
    const without = applyTo(lines, weave, counts, 'unmake', textLines(heads.get(path)));
    files.set(path, contentOf(journal, path, without, [versions.get(path)]));
  }
  await withScratchFolder(async (scratch) => {
    const kept = (await differences(top, head, await treeWith(checkout, scratch, head, files))).after;
    const after = new Map([...staged.map((share) => [share.path, share.head] as const), ...kept]);
    if (!(await land(checkout, scratch, { head, commit: '', reason: '', before, after })))
      throw new Refusal('conflict', 'HEAD or the index changed meanwhile.', 'Nothing was changed. Try again.');
  });
}

export async function undoWork(request: Request): Promise<Undone> {
  const { context, checkout, authors, caller, lastTurn } = request;
  const journal = await journalOf(context, checkout);
  const { top, tables } = journal;
  return inTurn(request, journal, async () => {
    refuseIfUnfinished(checkout);
    const selection = await select(request);
    const { shares } = selection;
    if (shares.length === 0)
      throw new Refusal(
        'not-found',
        `There is no uncommitted work of ${someNames(authors)}${lastTurn ? "'s last turn" : ''} in this checkout.`,
        'Nothing was changed.',
      );
    if (request.shown !== undefined && request.shown !== fingerprintOf(shares))
      throw new Refusal(
        'conflict',
        'This work has changed since it was shown.',
        'Nothing was changed. Look at it again.',
      );
    const [filtered] = await needingFilters(top, pathsOf(shares));
    if (filtered !== undefined)
      throw new Refusal(
        'not-allowed',
        visible(`${filtered} needs a git filter, and the dashboard runs none of the project's commands.`),
        `Nothing was changed. In a terminal: ${commandFor(request, ['undo'], authors, shares.length > 30 ? ['.'] : pathsOf(shares))}`,
      );
    refuseIfBuiltOn(request, selection);
    const words = ['undo', ...(lastTurn ? ['--turn'] : [])];
    const choice = choiceOfProbable(request, selection, (_, paths) => commandFor(request, words, authors, paths));
    if (choice) throw new Refusal('conflict', `Nothing was changed. ${choice}`, '');
    const files = await filesWithout(selection);
    const last = tables.get<{ number: number }>('SELECT COALESCE(MAX(number), 0) AS number FROM losses')?.number ?? 0;
    await asOwnCall(request, journal, [...files.keys()], async () => {
      const refuseIfChanged = (): void => {
        const changed = shares.find(({ path, digest }) => (readVersion(join(top, path))?.digest ?? '') !== digest);
        if (changed)
          throw new Refusal(
            'conflict',
            visible(`${changed.path} was changed just now.`),
            'No file was changed. Try again.',
          );
      };
      refuseIfChanged();
      await unstage(request, selection);
      refuseIfChanged();
      // A file may take the place of a folder, so what is gone goes first.
      for (const [path, content] of [...files].sort(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b))))
        writeVersion(top, join(top, path), content && versionOf(content.bytes, content.mode));
    });
    const made = 'number > $1 AND owner = $2 AND remover = $3';
    const params = [last, authors[0] ?? '', caller] as const;
    // Whoever asked for this need not hear of it again. An agent whose work the person has undone is still told.
    await journal
      .write(() => {
        const undone = shares.map((share) => {
          const content = files.get(share.path);
          return { ...share, after: content && versionOf(content.bytes, content.mode) };
        });
        rememberUndone(tables, undone, { owner: params[1], remover: caller, counts: selection.counts, last });
        tables.run(`UPDATE losses SET fate = 'discarded', ownerTold = 1 WHERE ${made} AND owner = remover`, ...params);
        tables.run(
          `UPDATE losses SET fate = 'rejected', removerTold = 1 WHERE ${made} AND owner <> remover AND remover = '${HUMAN}'`,
          ...params,
        );
      })
      .catch(() => {});
    return {
      paths: [...files.keys()],
      losses: tables
        .all<{ number: number }>(`SELECT number FROM losses WHERE ${made}`, ...params)
        .map(({ number }) => number),
    };
  });
}
