// While `commit` or `undo` changes the checkout, it is a call in the journal, and the only such command that runs.
import { MINUTE, sleep, steadyNow } from '../../base/clock.js';
import { isRunning, pidOf, thisProcess } from '../../base/processes.js';
import { beginCall, callRows, endCalls, OWN_CALL } from '../../journal/calls.js';
import type { Journal } from '../../journal/journal.js';
import { lookAt } from '../guard/looks.js';
import type { Request } from './selection.js';

const LOCK = 'committing';
/** For a holder whose process cannot be checked from here. */
const LONGEST_MS = 10 * MINUTE;
const SILENT_MS = 3000;

/** Runs `work` under the checkout's lock, which is free again if its holder is killed. Where the journal cannot be written there is no lock, and git's own check of HEAD has to do. */
export async function inTurn<T>({ caller, onWait }: Request, journal: Journal, work: () => Promise<T>): Promise<T> {
  const held = (): string[] => (journal.tables.fact(LOCK) ?? '').split('\n');
  const take = (): boolean => {
    const [holder, since] = held();
    if (holder && (isRunning(holder) ?? Date.now() - Number(since) < LONGEST_MS)) return false;
    journal.tables.setFact(LOCK, `${thisProcess()}\n${Date.now()}\n${caller}`);
    return true;
  };
  let silentUntil = steadyNow() + SILENT_MS;
  while (!(await journal.write(take).catch(() => true))) {
    const [holder, , name] = steadyNow() > silentUntil ? held() : [];
    if (holder && name) {
      onWait?.(
        `Waiting for a commit or undo that ${name} is running (process ${pidOf(holder)}). Its hooks may be slow.`,
      );
      silentUntil = Infinity;
    }
    await sleep(20 + 40 * Math.random());
  }
  try {
    return await work();
  } finally {
    await journal
      .write((tables) => tables.run('DELETE FROM facts WHERE name = $1 AND instr(value, $2) = 1', LOCK, thisProcess()))
      .catch(() => {});
  }
}

/** What `change` does to these files is then surely the caller's, whatever else is running. */
export const asOwnCall = <T>(
  request: Request,
  journal: Journal,
  moves: string[],
  change: () => Promise<T>,
): Promise<T> => asCallsOf(request, journal, new Map([[request.caller, moves]]), change);

/** The same for several authors. `files` has each one's. */
export async function asCallsOf<T>(
  { context }: Request,
  journal: Journal,
  files: Map<string, string[]>,
  change: () => Promise<T>,
): Promise<T> {
  const id = OWN_CALL + thisProcess();
  await journal
    .write((tables) => {
      for (const [agent, moves] of files)
        beginCall(tables, { agent, subagent: undefined, process: thisProcess() }, { id, kind: 'command', moves });
    })
    .catch(() => {});
  try {
    return await change();
  } finally {
    await journal
      .write((tables) =>
        endCalls(
          tables,
          callRows(tables).filter((row) => row.id === id),
          true,
        ),
      )
      .catch(() => {});
    await lookAt(context, journal.top);
  }
}
