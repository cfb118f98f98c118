// The branches that agents were on when they left. They are kept with the agent's summary of that checkout.
import type { Tx } from './store.js';

export interface LeftBranch {
  branch: string;
  /** Its commit at the leaving, where git's files give it. */
  tip: string | null;
  /** The repository's main worktree, which outlasts the agent's. */
  mainTop: string;
  joinedAt: number;
  leftAt: number;
}

export interface BranchesLeft {
  checkout: string;
  name: string;
  room: number;
  branches: LeftBranch[];
}

export async function allBranchesLeft(tx: Tx): Promise<BranchesLeft[]> {
  const rows = await tx.all<Omit<BranchesLeft, 'branches'> & { branches: string }>(
    "SELECT checkout, name, room, branches FROM summaries WHERE branches <> '[]' AND room IS NOT NULL ORDER BY checkout, name",
  );
  return rows.map((row) => ({ ...row, branches: JSON.parse(row.branches) }));
}

export function putBranchesLeft(tx: Tx, { checkout, name, room, branches }: BranchesLeft): Promise<void> {
  tx.changed(room);
  return tx.run(
    `INSERT INTO summaries (checkout, name, room, branches) VALUES ($1, $2, $3, $4)
     ON CONFLICT (checkout, name) DO UPDATE SET branches = $4, room = COALESCE(summaries.room, $3)`,
    checkout,
    name,
    room,
    JSON.stringify(branches),
  );
}
