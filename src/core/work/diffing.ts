// `diff`: git shows the difference between two trees of our making, so its colours, pager and settings apply.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../../base/errors.js';
import { gitAsUser } from '../../git/as-user.js';
import { withScratchFolder } from '../../git/scratch-folder.js';
import { type Content, treeWith } from '../../git/trees.js';
import { headWith } from '../../journal/shares.js';
import { foundations, type Mark } from '../../journal/weave.js';
import { asRecorded, contentOf, headsOf, textLines } from './contents.js';
import { type Request, select } from './selection.js';

const FATAL = 128;

/** Work that builds on another's is shown against that. False if there is none to show. */
export async function showWork(request: Request): Promise<boolean> {
  const { checkout } = request;
  const { journal, head, shares, counts } = await select(request);
  if (shares.length === 0) return false;
  const heads = await headsOf(checkout.top, shares);
  const [before, after] = [new Map<string, Content>(), new Map<string, Content>()];
  for (const share of shares) {
    const { path, weave, isWhole } = share;
    const [ties, below] = [foundations(weave), new Set<string>()];
    for (let known = -1; known < below.size; ) {
      known = below.size;
      for (const { mark, base } of ties) if ((counts(mark) || below.has(mark.by)) && !counts(base)) below.add(base.by);
    }
    const version = (isIn: (mark: Mark) => boolean): Content =>
      contentOf(journal, path, headWith(weave, isIn, textLines(heads.get(path))), [heads.get(path)]);
    // Where it is HEAD's own, the tree has it already.
    if (below.size > 0)
      before.set(
        path,
        version(({ by }) => below.has(by)),
      );
    after.set(path, isWhole ? asRecorded(journal, share) : version((mark) => counts(mark) || below.has(mark.by)));
  }
  await withScratchFolder(async (scratch) => {
    // The repository may be read-only, and is to get no objects.
    const env = {
      GIT_OBJECT_DIRECTORY: join(scratch, 'objects'),
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(checkout.repository, 'objects')),
    };
    mkdirSync(env.GIT_OBJECT_DIRECTORY);
    const trees = await Promise.all([before, after].map((files) => treeWith(checkout, scratch, head, files, env)));
    const { code } = await gitAsUser(checkout.top, ['diff', ...trees, '--'], { env, output: 'shown' });
    // Git also ends early, with another code, when its reader has seen enough.
    if (code === FATAL) throw new Refusal('unavailable', 'Git could not show the diff, for the reason above.', '');
  });
  return true;
}
