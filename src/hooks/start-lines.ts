// What the person is told at the start of a session, if something needs mending.
import { homedir } from 'node:os';
import { withDeadline } from '../base/clock.js';
import { peek } from '../base/files.js';
import { realPath } from '../base/paths.js';
import { visible } from '../base/text.js';
import { ENTRIES_VERSION, IS_INSTALLED } from '../clients/client-setup.js';
import { SETUPS } from '../clients/index.js';

/** Whether a client's file of hooks runs this program by entries that an earlier version's `setup` wrote. */
function isOutdated(file: string, program: string): boolean {
  const text = peek(file) ?? '';
  const isOurs = text.includes(JSON.stringify(program).slice(1, -1)) || text.includes(IS_INSTALLED);
  return isOurs && Number(/--entries\W+(\d+)/.exec(text)?.[1] ?? 1) < Number(ENTRIES_VERSION);
}

/** The line that tells the person so. */
export function outdatedLine(id: string, directory: string): string | undefined {
  const setup = SETUPS.find((one) => one.id === id);
  const program = realPath(process.argv[1] ?? '');
  for (const project of [undefined, directory])
    if (setup && isOutdated(setup.files({ env: process.env, userHome: homedir(), project }).hooks, program))
      return `agent-messaging: this version has newer entries. Run \`agent-messaging setup ${id}${project ? ' --local' : ''}\` again.`;
  return undefined;
}

const PATIENCE_MS = 700;

export const WITHOUT_GIT = 'so the guard is off and no copies of uncommitted work are saved';

/** The line that tells the person that git does not work here. A git that is only slow is not waited for past `late`. */
export async function gitLine(directory: string, late?: Promise<undefined>): Promise<string | undefined> {
  const { examineGit } = await import('../core/upkeep/git-health.js');
  const asking = examineGit(directory).catch(() => undefined);
  const health = await withDeadline(PATIENCE_MS, (slow) => Promise.race([asking, slow, late ?? slow]));
  return health?.fault && visible(`agent-messaging: ${health.fault.problem}, ${WITHOUT_GIT}. ${health.fault.fix}`);
}
