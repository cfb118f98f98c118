// What an agent is about to edit, against claims and what its peers have just edited.

import { dirname } from 'node:path';
import { absolutePath, exactRelative, realPath } from '../../base/paths.js';
import { findCheckout } from '../../git/checkout.js';
import { dirtyAmong } from '../../git/status.js';
import { Journal } from '../../journal/journal.js';
import { allWork } from '../../journal/work.js';
import { activeAgents } from '../../store/agents.js';
import { claimsNear } from '../../store/claims.js';
import type { Tx } from '../../store/store.js';
import { hasEnded } from '../agents/presence.js';
import { accountOf } from '../config/context.js';
import type { Connection, Peek } from '../connection.js';
import { isInCheckout, type Scope, scopeOf } from '../rooms/scope.js';
import { conflicts } from './conflicts.js';
import { hasLapsed, lapsedHolders } from './lapsing.js';
import { fileResource, inRoom, rebase } from './resources.js';
import { claimsInScope, type ScopedClaim, scoped } from './scoped.js';
import { RECENT_MS, takeUnwarned } from './warned.js';

export interface ClaimedFile {
  path: string;
  claim: ScopedClaim;
}

export interface EditCheck {
  /** Claimed in the same checkout. If there is one, the whole edit is denied. */
  denied: ClaimedFile[];
  claimedElsewhere: ClaimedFile[];
  justEdited: { path: string; by: string }[];
}

/** `paths` may be relative to `cwd`. Files outside the room's repository are not checked. */
export async function checkEdit(connection: Connection, paths: string[], cwd: string | undefined): Promise<EditCheck> {
  const { settings } = connection.context;
  const account = accountOf(settings);
  const { denied, targets, agent, now } = await connection.check(async (tx, peek) => ({
    ...(await checkClaims(tx, { ...peek, account }, paths, cwd ?? peek.place.directory)),
    agent: peek.agent,
    now: tx.now,
  }));
  const check: EditCheck = { denied, claimedElsewhere: [], justEdited: [] };
  if (denied.length > 0) return check;

  const editors = new Map<Target, string[]>();
  for (const target of targets.filter(({ claim, isOwn }) => !claim && !isOwn)) {
    const names = await recentEditors(settings.home, target.file, now, agent?.name).catch(() => []);
    if (names.length > 0) editors.set(target, names);
  }
  const active = editors.size > 0 ? await connection.store.read(activeAgents, connection.deadline).catch(() => []) : [];
  const warnings = targets.flatMap((target) => {
    const by = active.find((one) => editors.get(target)?.includes(one.name) && !hasEnded(one, now))?.name;
    return target.claim || by ? { ...target, by } : [];
  });
  const files = warnings.map(({ file }) => file);
  const due = agent && files.length > 0 ? takeUnwarned(settings.home, agent, files, now) : files;
  for (const { path, claim, by } of warnings.filter(({ file }) => due.includes(file))) {
    if (claim) check.claimedElsewhere.push({ path, claim });
    else if (by) check.justEdited.push({ path, by });
  }
  return check;
}

/** The others who have lately changed a file, and still have work in it. */
async function recentEditors(home: string, given: string, now: number, me: string | undefined): Promise<string[]> {
  const file = realPath(given);
  const top = findCheckout(dirname(file))?.top;
  const tables = top === undefined ? undefined : (await Journal.find(home, top, 0))?.tables;
  if (top === undefined || !tables) return [];
  const path = exactRelative(top, file);
  const sql = 'SELECT 1 FROM copies WHERE path = $1 AND isOver = 0 AND author = $2 AND at >= $3 LIMIT 1';
  const names = allWork(tables, [path]).flatMap(({ by }) =>
    by !== me && tables.get(sql, path, by, now - RECENT_MS) ? by : [],
  );
  // A commit leaves the file as it is, so the journal may not have looked since.
  return names.length > 0 && (await dirtyAmong(top, [path]))?.size === 0 ? [] : names;
}

type Editing = Peek & { account: string };

/** One file that is about to be edited. */
interface Target {
  file: string;
  /** As the agent can pass it back. */
  path: string;
  /** A peer's that covers it, in whichever checkout. */
  claim: ScopedClaim | undefined;
  /** The agent has claimed it itself. */
  isOwn: boolean;
}

interface Covered extends Pick<Target, 'file' | 'path'> {
  /** The own room's top directory in the file's worktree. */
  root: string;
  /** The agent's own too. */
  claims: ScopedClaim[];
}

async function claimsOn(tx: Tx, { place }: Editing, scope: Scope, file: string): Promise<Covered | undefined> {
  const found = inRoom(place, file);
  if (!found) return undefined;
  const resource = scoped(scope, fileResource(found.path));
  const near = await claimsInScope(tx, scope, ({ key, position }) =>
    claimsNear(tx, key, rebase(resource.stored, scope.own.position, position).pattern),
  );
  return { file, path: resource.label, root: found.root, claims: near.filter((claim) => conflicts(claim, resource)) };
}

async function checkClaims(
  tx: Tx,
  editing: Editing,
  paths: string[],
  cwd: string,
): Promise<{ denied: ClaimedFile[]; targets: Target[] }> {
  const { agent, room, place } = editing;
  const scope = await scopeOf(tx, room ?? { key: 0, path: place.path }, place);
  const found = await Promise.all(
    [...new Set(paths)].map((path) => claimsOn(tx, editing, scope, absolutePath(path, cwd))),
  );
  const covered = found.filter((one) => one !== undefined);
  const lapsed = covered.some(({ claims }) => claims.length > 0) ? await lapsedHolders(tx) : [];
  const isPeers = ({ stored }: ScopedClaim): boolean => stored.agent !== agent?.key && !hasLapsed(stored, lapsed);
  return {
    denied: covered.flatMap(({ path, claims, root }) => {
      const claim = claims.filter(isPeers).find(({ stored }) => isInCheckout(scope, stored, editing.account, root));
      return claim ? { path, claim } : [];
    }),
    targets: covered.map(({ file, path, claims }) => ({
      file,
      path,
      claim: claims.find(isPeers),
      isOwn: claims.some(({ stored }) => stored.agent === agent?.key),
    })),
  };
}
