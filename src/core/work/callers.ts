// Which agent's shell runs a command.
import { isRunning, pidOf } from '../../base/processes.js';
import { system } from '../../base/system/index.js';
import { callOf, callRows, isAbandoned } from '../../journal/calls.js';
import type { Journal } from '../../journal/journal.js';
import { wordsOf } from '../../journal/lines.js';
import type { CallRow } from '../../journal/tables.js';
import type { Agent } from '../../store/agents.js';
import { nameOfSession } from '../guard/session-memory.js';

/** What a client's variables hold in this shell: the ids of sessions, and of processes. */
export interface ShellMark {
  client: string;
  value: string;
}

function ancestors(): number[] {
  const pids = [process.ppid];
  for (
    let info = system.inspect(process.ppid);
    info && info.parent > 1 && pids.length < 50;
    info = system.inspect(info.parent)
  )
    pids.push(info.parent);
  return pids;
}

export const openCommands = ({ tables }: Journal): CallRow[] =>
  callRows(tables).filter((row) => row.kind === 'command' && row.endedAt === null && !isAbandoned(row));

const only = (names: string[]): string | undefined => (new Set(names).size === 1 ? names[0] : undefined);

/** Where the shell tells nothing: the one agent whose running command has all the words of these arguments. */
export function agentThatTyped(journal: Journal, args: string[]): string | undefined {
  const wanted = [...wordsOf(Buffer.from(args.join(' ')).toString('latin1'))];
  const calls = openCommands(journal).map(callOf);
  return only(calls.flatMap(({ by, words }) => (wanted.every((word) => words?.has(word)) ? by : [])));
}

/** For a command that only reads, which is no call in the journal: by the client's process, its session, or its kind. */
export function agentAmong(home: string, active: Agent[], marks: ShellMark[]): string | undefined {
  const namesOf = (fits: (agent: Agent) => boolean): string[] => active.filter(fits).map(({ name }) => name);
  const nearest = ancestors()
    .map((pid) => namesOf(({ host }) => host !== null && pidOf(host) === pid && isRunning(host) === true))
    .find((names) => names.length > 0);
  return (
    only(nearest ?? []) ??
    only(marks.flatMap(({ client, value }) => nameOfSession(home, client, value) ?? [])) ??
    only(namesOf(({ client }) => marks.some((mark) => mark.client === client)))
  );
}

/** Undefined unless it is clear. A client that was started from another's shell has the variables of both. */
export function agentOfShell(home: string, journal: Journal, marks: ShellMark[]): string | undefined {
  const open = openCommands(journal);
  const named = marks.flatMap(({ client, value }) => nameOfSession(home, client, value) ?? []);
  const below = (pid: number): string[] =>
    open.flatMap(({ agent, process }) => (process !== null && pidOf(process) === pid ? agent : []));
  const nearest = [...ancestors(), ...marks.map(({ value }) => Number(value))]
    .map(below)
    .find((names) => names.length > 0);
  return (
    only(nearest ?? []) ??
    only(named) ??
    only(named.filter((name) => open.some(({ agent }) => agent === name))) ??
    // On Windows a hook cannot tell its client's process.
    (marks.length > 0 ? only(open.flatMap(({ agent, process }) => (process === null ? agent : []))) : undefined)
  );
}
