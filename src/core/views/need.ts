// One thing that needs the person. The dashboard's page imports this, so it imports nothing.

/** Two worktrees, or one and the default branch. */
export interface OverlapSides {
  /** A name for each side: its first agent's, or the default branch's. */
  agents: [string, string];
  /** All the agents of each side. The default branch has none. */
  sides: [string[], string[]];
  /** Its name, if it is the second side. */
  defaultBranch: string | null;
}

/** By which the person finds an agent's terminal. */
export interface Terminal {
  agent: string;
  client: string;
  directory: string;
}

export type Need = { room: number } & (
  | { kind: 'mail'; id: number; sender: string; content: string; timestamp: number; waiting: boolean }
  /** `wakeable`: a message from the person reaches it without a prompt. */
  | ({ kind: 'paused'; wakeable: boolean } & Terminal)
  | ({ kind: 'blocked' | 'failed'; detail: string | null; since: number | null; wakeable: boolean } & Terminal)
  /** It is the person's own, cannot start, is for an agent that is away, or was dropped. */
  | { kind: 'task'; id: string; title: string; why: string }
  /** Uncommitted files of a session that has ended. Paths are relative to `directory`. */
  | {
      kind: 'left';
      id: string;
      agent: string;
      ending: 'killed' | 'ended' | 'silent';
      since: number;
      lastWords: string | null;
      directory: string;
      paths: string[];
    }
  /** `restore` is the command that brings them back, if there are copies here. `account` is set for another machine's. */
  | {
      kind: 'lost';
      id: string;
      number: number;
      agent: string;
      since: number;
      directory: string;
      paths: string[];
      restore: string | null;
      /** The command that dismisses it, where it cannot simply be put back. */
      dismiss: string | null;
      account: string | null;
    }
  /** Commits of an agent that has left. `directory` is the main worktree, and `conflicts` is null if git cannot tell. */
  | {
      kind: 'unlanded';
      id: string;
      agent: string;
      since: number;
      directory: string;
      branch: string;
      /** Then `branch` is a commit's id. */
      isDetached: boolean;
      onto: string;
      commits: number;
      /** Of the newest. */
      subject: string;
      conflicts: string[] | null;
      dismiss: string;
    }
  /** What keeps a journal from recording. */
  | { kind: 'trouble'; text: string }
  | ({ kind: 'conflict'; paths: string[] } & OverlapSides)
);

export type NeedOf<Kind extends Need['kind']> = Extract<Need, { kind: Kind }>;

/** What takes a look at the disk to find. */
export type Endangered = NeedOf<'left' | 'lost' | 'unlanded' | 'trouble'>;

export const needsOfKind = <Kind extends Need['kind']>(needs: Need[], kind: Kind): NeedOf<Kind>[] =>
  needs.filter((need): need is NeedOf<Kind> => need.kind === kind);
