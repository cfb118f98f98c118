// From what git found between worktrees to what each agent is told.

import { join } from 'node:path';
import { giveWay } from '../../base/clock.js';
import { groupBy, someLabels } from '../../base/lists.js';
import { slashedRelative } from '../../base/paths.js';
import { excerpt, someNames, visible } from '../../base/text.js';
import { currentBranch } from '../../git/checkout.js';
import type { FileOverlap } from '../../git/overlaps.js';
import type { NamedMember } from '../../store/members.js';
import type { AgentOverlaps, OverlapGroup } from '../../store/overlaps.js';

export type Worker = NamedMember & { top: string };

export interface OverlapReport {
  worker: Worker;
  row: AgentOverlaps;
  hasConflicts: boolean;
  warnings: string[];
}

type State = OverlapGroup['state'];

interface Entry {
  peer: number;
  path: string;
  state: State;
}

const MOST_WARNINGS = 5;

function entriesOf(row: AgentOverlaps | undefined): Entry[] {
  return (JSON.parse(row?.found ?? '[]') as OverlapGroup[]).flatMap(({ peers, paths, state }) =>
    peers.flatMap((peer) => paths.map((path) => ({ peer, path, state }))),
  );
}

/** Peers with the same files in the same state become one group. */
function grouped(entries: Entry[]): OverlapGroup[] {
  const perPeer = [...groupBy(entries, ({ peer, state }) => `${peer} ${state}`).values()];
  return [...groupBy(perPeer, (files) => [files[0].state, ...files.map(({ path }) => path)].join('\0')).values()].map(
    (same) => ({
      peers: same.map(([{ peer }]) => peer),
      paths: same[0].map(({ path }) => path),
      state: same[0][0].state,
    }),
  );
}

/** Git cannot say which of the agents in one worktree made a change, so they are named together. */
function nameAll(reader: Worker, peers: Worker[]): string {
  const worktrees = [...groupBy(peers, ({ top }) => top).values()].map((together) => {
    const [{ top, room, directory }] = together;
    const branch = currentBranch(top);
    const facts = [
      ...(branch ? [`branch ${excerpt(branch, 60)}`] : []),
      ...(room === reader.room ? [] : [`in the room of ${visible(directory)}`]),
    ];
    return (
      together
        .slice(0, 3)
        .map(({ name }) => name)
        .join(' or ') + (facts.length > 0 ? ` (${facts.join(', ')})` : '')
    );
  });
  return `${someNames(worktrees, 3)} ${worktrees.length > 1 ? 'have' : 'has'}`;
}

function warningsFor(reader: Worker, news: Entry[], workers: Worker[]): string[] {
  const groups = grouped(news).sort((a, b) => Number(b.state === 'conflict') - Number(a.state === 'conflict'));
  const warnings = groups.slice(0, MOST_WARNINGS).map(({ peers, paths, state }) => {
    const who = nameAll(
      reader,
      workers.filter(({ agent }) => peers.includes(agent)),
    );
    const files = someLabels(paths.map((path) => slashedRelative(reader.directory, join(reader.top, path))));
    const verdict =
      state === 'conflict'
        ? 'Your versions would conflict in a merge: agree who changes what.'
        : 'So far your versions merge cleanly.';
    return `${who} also changed ${files}. ${verdict}`;
  });
  return groups.length > MOST_WARNINGS
    ? [...warnings, 'More of your files are changed in other worktrees. get_agent_names lists them.']
    : warnings;
}

/** A report for each worker whose overlaps have changed. It is told of a file once, and again if that becomes a conflict. */
export async function reportOverlaps(
  workers: Worker[],
  found: FileOverlap[],
  known: AgentOverlaps[],
): Promise<OverlapReport[]> {
  const workersIn = groupBy(workers, ({ top }) => top);
  const sides = found.flatMap(({ tops: [a, b], ...file }) => [
    { ...file, own: a, other: b },
    { ...file, own: b, other: a },
  ]);
  const filesOf = groupBy(sides, ({ own }) => own);
  const reports: OverlapReport[] = [];
  for (const worker of workers) {
    await giveWay();
    const { room, agent, top } = worker;
    const before = known.find((row) => row.agent === agent && row.room === room);
    const told = new Map(entriesOf(before).map(({ peer, path, state }) => [`${peer} ${path}`, state]));
    const news: Entry[] = [];
    const entries = (filesOf.get(top) ?? []).flatMap(({ other, path, conflict }) =>
      (workersIn.get(other) ?? [])
        .filter((peer) => peer.agent !== agent)
        .map(({ agent: peer }): Entry => {
          const was = told.get(`${peer} ${path}`);
          const entry: Entry = {
            peer,
            path,
            state: conflict ? 'conflict' : was && was !== 'clean' ? 'resolved' : 'clean',
          };
          if (!was || (conflict && was === 'clean')) news.push(entry);
          return entry;
        }),
    );
    const row = { room, agent, found: JSON.stringify(grouped(entries)) };
    if (row.found === (before?.found ?? '[]')) continue;
    reports.push({
      worker,
      row,
      hasConflicts: entries.some(({ state }) => state === 'conflict'),
      warnings: warningsFor(worker, news, workers),
    });
  }
  return reports;
}
