import { groupBy } from '../../base/lists.js';
import { currentBranch } from '../../git/checkout.js';
import type { Agent } from '../../store/agents.js';
import type { Resource } from '../../store/claims.js';
import { claimsIn } from '../../store/claims.js';
import { membersOf } from '../../store/members.js';
import type { ChatRoom } from '../../store/rooms.js';
import type { Tx } from '../../store/store.js';
import { lapsedHolders } from '../claims/lapsing.js';
import { lineOf, namesInLineFor } from '../claims/line.js';
import { rebase } from '../claims/resources.js';
import { claimsInScope } from '../claims/scoped.js';
import { isTokenAccount } from '../connections/identity.js';
import type { Place } from '../rooms/places.js';
import { positionOf, scopeOf } from '../rooms/scope.js';

export interface RosterEntry {
  name: string;
  active: boolean;
  client: string;
  directory: string;
  branch: string | null;
  status: string | null;
  claims: string[];
  /** Known only for an active agent with hooks. */
  state: Agent['state'];
}

/** The active agents in order of joining, then those who are away. Claims are spelt for `place`. For a remote one the disk is not looked at. */
export async function roster(tx: Tx, room: number, place?: Place): Promise<RosterEntry[]> {
  const [members, held, lapsed] = await Promise.all([membersOf(tx, room), claimsIn(tx, room), lapsedHolders(tx)]);
  members.sort((a, b) => b.present - a.present);
  const claims = groupBy(held, ({ agent }) => agent);
  for (const { key } of lapsed) claims.delete(key);
  const label = (claim: Resource): string =>
    (place ? rebase(claim, positionOf(place.root), positionOf(place.directory)) : claim).label;
  return members.map(({ agent, name, present, client, account, directory, repository, branch, status, state }) => {
    const isHere = !place?.remote && !isTokenAccount(account) && repository?.startsWith(`${tx.machine}:`);
    return {
      name,
      active: present === 1,
      client,
      directory,
      branch: isHere ? (currentBranch(directory) ?? null) : branch,
      status,
      claims: claims.get(agent)?.map(label) ?? [],
      state: present ? state : null,
    };
  });
}

export interface Line {
  label: string;
  holder: string;
  names: string[];
}

/** Who is in line for which claim, in all rooms of the repository. */
export async function linesIn(tx: Tx, room: ChatRoom, place: Place): Promise<Line[]> {
  const scope = await scopeOf(tx, room, place);
  const line = await lineOf(tx, scope);
  return (line.length > 0 ? await claimsInScope(tx, scope) : [])
    .map(({ label, stored }) => ({ label, holder: stored.holder, names: namesInLineFor(line, stored) }))
    .filter(({ names }) => names.length > 0);
}
