import { withDeadline } from '../base/clock.js';
import { visible } from '../base/text.js';

const PATIENCE_MS = 700;

export const WITHOUT_GIT = 'so the guard is off and no copies of uncommitted work are saved';

/** The line that tells the person that git does not work here. A git that is only slow is not waited for past `late`. */
export async function gitLine(directory: string, late?: Promise<undefined>): Promise<string | undefined> {
  const { examineGit } = await import('../core/upkeep/git-health.js');
  const asking = examineGit(directory).catch(() => undefined);
  const health = await withDeadline(PATIENCE_MS, (slow) => Promise.race([asking, slow, late ?? slow]));
  return health?.fault && visible(`agent-messaging: ${health.fault.problem}, ${WITHOUT_GIT}. ${health.fault.fix}`);
}
