import { homedir } from 'node:os';
import { peek } from '../base/files.js';
import { realPath } from '../base/paths.js';
import { SETUPS } from '../clients/index.js';
import { ENTRIES_VERSION, IS_INSTALLED } from '../clients/setup.js';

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
