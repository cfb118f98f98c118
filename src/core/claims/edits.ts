// What an agent is about to edit, against claims.

import { absolutePath } from '../../base/paths.js';
import { claimsNear } from '../../store/claims.js';
import type { Tx } from '../../store/store.js';
import { accountOf } from '../config/context.js';
import type { Connection, Peek } from '../connection.js';
import { isInCheckout, type Scope, scopeOf } from '../rooms/scope.js';
import { conflicts } from './conflicts.js';
import { hasLapsed, lapsedHolders } from './lapsing.js';
import { fileResource, inRoom, rebase } from './resources.js';
import { claimsInScope, type ScopedClaim, scoped } from './scoped.js';
import { takeUnwarned } from './warned.js';

export interface ClaimedFile {
  path: string;
  claim: ScopedClaim;
}

export interface EditCheck {
  /** Claimed in the same checkout. If there is one, the whole edit is denied. */
  denied: ClaimedFile[];
  claimedElsewhere: ClaimedFile[];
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
  if (denied.length > 0) return { denied, claimedElsewhere: [] };
  const files = targets.flatMap(({ file, claim }) => (claim ? file : []));
  const due = agent && files.length > 0 ? takeUnwarned(settings.home, agent, files, now) : files;
  return {
    denied,
    claimedElsewhere: targets.flatMap(({ file, path, claim }) => (claim && due.includes(file) ? { path, claim } : [])),
  };
}

type Editing = Peek & { account: string };

/** One file that is about to be edited. */
interface Target {
  file: string;
  /** As the agent can pass it back. */
  path: string;
  /** A peer's that covers it, in whichever checkout. */
  claim: ScopedClaim | undefined;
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
    })),
  };
}
