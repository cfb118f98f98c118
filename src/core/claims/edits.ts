// What an agent is about to edit, against claims and what its peers have just edited.

import { absolutePath } from '../../base/paths.js';
import { claimsNear, type HeldClaim } from '../../store/claims.js';
import { type Edit, editorsOf, recordEdit } from '../../store/edits.js';
import type { Tx } from '../../store/store.js';
import { checkoutId } from '../config/context.js';
import type { Connection, Visit } from '../connection.js';
import { MINUTE } from '../limits.js';
import { lapseClaims } from './lapsing.js';
import { conflicts, fileResource, inRoom } from './resources.js';

const RECENT = 10 * MINUTE;

export interface ClaimedFile {
  path: string;
  claim: HeldClaim;
}

export interface EditCheck {
  /** Claimed in the same checkout. If there is one, the whole edit is denied. */
  denied: ClaimedFile[];
  claimedElsewhere: ClaimedFile[];
  justEdited: { path: string; by: string }[];
}

/** `paths` may be relative to `cwd`. Files outside the room are not checked. */
export function checkEdit(connection: Connection, paths: string[], cwd: string | undefined): Promise<EditCheck> {
  return connection.visit(undefined, (tx, visit) => checkFiles(tx, visit, paths, cwd ?? visit.place.directory));
}

async function checkFiles(
  tx: Tx,
  { agent, room, place, present }: Visit,
  paths: string[],
  cwd: string,
): Promise<EditCheck> {
  await lapseClaims(tx);
  const check: EditCheck = { denied: [], claimedElsewhere: [], justEdited: [] };
  const files: { path: string; claim: HeldClaim | undefined; isOwn: boolean; edit: Edit }[] = [];
  for (const given of new Set(paths)) {
    const found = inRoom(place, absolutePath(given, cwd));
    if (!found) continue;
    const file = fileResource(found.path);
    const checkout = checkoutId(agent.account, found.root);
    const near = (await claimsNear(tx, room.key, file.pattern)).filter((claim) => conflicts(claim, file));
    const others = near.filter((claim) => claim.agent !== agent.key);
    const denying = others.find((claim) => claim.checkout === checkout);
    if (denying) check.denied.push({ path: found.path, claim: denying });
    files.push({
      path: found.path,
      claim: others[0],
      isOwn: near.length > others.length,
      edit: { room: room.key, checkout, pattern: file.pattern, agent: agent.key },
    });
  }
  if (check.denied.length > 0) return check;

  for (const { path, claim, isOwn, edit } of files) {
    const editors = await editorsOf(tx, edit);
    const warnedAt = editors.find((editor) => editor.agent === agent.key)?.warnedAt ?? 0;
    const peer = present.find(
      ({ key }) =>
        key !== agent.key &&
        editors.some((editor) => editor.agent === key && Math.abs(tx.now - editor.editedAt) <= RECENT),
    );
    const warns = Math.abs(tx.now - warnedAt) > RECENT && (claim !== undefined || (peer !== undefined && !isOwn));
    if (warns && claim) check.claimedElsewhere.push({ path, claim });
    else if (warns && peer) check.justEdited.push({ path, by: peer.name });
    await recordEdit(tx, edit, warns ? tx.now : warnedAt);
  }
  return check;
}
