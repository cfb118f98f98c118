// What an agent is about to edit, against claims and what its peers have just edited.

import { MINUTE, steadyNow } from '../../base/clock.js';
import { absolutePath } from '../../base/paths.js';
import { claimsNear } from '../../store/claims.js';
import { type Edit, editorsOf, recordEdit } from '../../store/edits.js';
import type { Tx } from '../../store/store.js';
import { timeOfLeaving } from '../agents/presence.js';
import { BOOKKEEPING_MS, tryToWrite } from '../bookkeeping.js';
import { accountOf } from '../config/context.js';
import type { Connection, Peek } from '../connection.js';
import { checkoutOfRoom, isInCheckout, type Scope, scopeOf } from '../rooms/scope.js';
import { conflicts } from './conflicts.js';
import { hasLapsed, lapsedHolders } from './lapsing.js';
import { fileResource, inRoom, rebase } from './resources.js';
import { claimsInScope, type ScopedClaim, scoped } from './scoped.js';

const RECENT = 10 * MINUTE;
/** A run of edits to one file is recorded this often at most. */
const RECORD_INTERVAL = 10_000;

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
  const account = accountOf(connection.context.settings);
  const { check, records } = await connection.check((tx, peek) =>
    checkFiles(tx, { ...peek, account }, paths, cwd ?? peek.place.directory),
  );
  const record = async (tx: Tx): Promise<void> => {
    for (const { edit, warnedAt } of records) await recordEdit(tx, edit, warnedAt);
  };
  if (records[0])
    await tryToWrite(connection.store.write(record, [records[0].edit.room], steadyNow() + BOOKKEEPING_MS));
  return check;
}

type Editing = Peek & { account: string };

interface Checked {
  check: EditCheck;
  /** What is to be written about the edit, if it goes ahead. */
  records: { edit: Edit; warnedAt: number }[];
}

/** One file that is about to be edited. */
interface Target {
  /** As the agent can pass it back. */
  path: string;
  /** The own room's top directory in the file's worktree. */
  root: string;
  /** How each room of the scope knows the file. */
  inRooms: Map<number, Omit<Edit, 'agent'>>;
  /** The claims that cover it, the agent's own too. */
  claims: ScopedClaim[];
}

async function targetOf(
  tx: Tx,
  { account, place }: Editing,
  scope: Scope,
  absolute: string,
): Promise<Target | undefined> {
  const found = inRoom(place, absolute);
  if (!found) return undefined;
  const file = scoped(scope, fileResource(found.path));
  const inRooms = new Map(
    scope.rooms.map((room) => {
      const { pattern } = rebase(file.stored, scope.own.position, room.position);
      return [room.key, { room: room.key, checkout: checkoutOfRoom(scope, room, account, found.root), pattern }];
    }),
  );
  const near = await claimsInScope(tx, scope, ({ key }) => claimsNear(tx, key, inRooms.get(key)?.pattern ?? ''));
  return { path: file.label, root: found.root, inRooms, claims: near.filter((claim) => conflicts(claim, file)) };
}

async function checkFiles(tx: Tx, editing: Editing, paths: string[], cwd: string): Promise<Checked> {
  const { agent, room, place } = editing;
  const scope = await scopeOf(tx, room ?? { key: 0, path: place.path }, place);
  const found = await Promise.all(
    [...new Set(paths)].map((path) => targetOf(tx, editing, scope, absolutePath(path, cwd))),
  );
  const targets = found.filter((target) => target !== undefined);
  const [lapsed, ...editorsByTarget] = await Promise.all([
    targets.some(({ claims }) => claims.length > 0) ? lapsedHolders(tx) : [],
    ...targets.map(async ({ inRooms }) =>
      (await Promise.all([...inRooms.values()].map((edit) => editorsOf(tx, edit)))).flat(),
    ),
  ]);
  const isPeers = ({ stored }: ScopedClaim): boolean => stored.agent !== agent?.key && !hasLapsed(stored, lapsed);
  const denied = targets.flatMap(({ path, claims, root }) => {
    const claim = claims.filter(isPeers).find(({ stored }) => isInCheckout(scope, stored, editing.account, root));
    return claim ? { path, claim } : [];
  });
  const checked: Checked = { check: { denied, claimedElsewhere: [], justEdited: [] }, records: [] };
  if (denied.length > 0) return checked;

  const isLessOldThan = (span: number, time = 0): boolean => Math.abs(tx.now - time) <= span;
  for (const [index, { path, claims, inRooms }] of targets.entries()) {
    const editors = editorsByTarget[index] ?? [];
    const own = editors.find(({ key }) => key === agent?.key);
    const peer = editors.find(
      (one) => one !== own && isLessOldThan(RECENT, one.editedAt) && timeOfLeaving(one, tx.now) === null,
    );
    const claim = claims.find(isPeers);
    const isOwn = claims.some(({ stored }) => stored.agent === agent?.key);
    const warns = !isLessOldThan(RECENT, own?.warnedAt) && (claim !== undefined || (peer !== undefined && !isOwn));
    if (warns && claim) checked.check.claimedElsewhere.push({ path, claim });
    else if (warns && peer) checked.check.justEdited.push({ path, by: peer.name });
    const edit = room && inRooms.get(room.key);
    if (edit && agent && (warns || !isLessOldThan(RECORD_INTERVAL, own?.editedAt)))
      checked.records.push({ edit: { ...edit, agent: agent.key }, warnedAt: warns ? tx.now : (own?.warnedAt ?? 0) });
  }
  return checked;
}
