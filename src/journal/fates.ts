// What it means that some work has left a file. The rules are tried in order, and the first that fits decides.
import type { Attribution } from './attribution.js';
import { HUMAN, type Mark } from './weave.js';

/**
 * `lost`: someone else removed it. `rejected`: the person removed it from an agent that is alone. `discarded`: its author
 * did. `doubted`: its author did, but it may have been another's. `committed`: a commit has it.
 * `dismissed`: the person has said that it need not be.
 */
export type Fate = 'lost' | 'rejected' | 'discarded' | 'doubted' | 'committed' | 'dismissed';

export interface Removal {
  /** Of the work, with `sure` only if all of it was. */
  owner: Mark;
  remover: Attribution;
  /** The remover's call named the file as something to write. */
  isDeliberate: boolean;
  /** It went late in a long call. */
  isLate: boolean;
  /** None of the owner's work is left in the file. */
  isAll: boolean;
  /** The work and what is there in its place differ only in formatting. */
  isFormatting: boolean;
  /** The work is that of a subagent which still runs. */
  isSubagentRunning: boolean;
  /** Another agent's commit or stash is running. */
  isAnotherHiding: boolean;
  /** Another agent than the owner is in the checkout, or that is not known. */
  hasCompany: boolean;
}

const isOwn = ({ owner, remover, isSubagentRunning, isAnotherHiding }: Removal): boolean =>
  owner.by === remover.by &&
  (remover.sure || !isAnotherHiding) &&
  !(isSubagentRunning && remover.subagent !== owner.subagent);

const RULES: [name: string, fits: (removal: Removal) => boolean, fate: Fate | undefined][] = [
  ['only the formatting is gone', ({ isFormatting }) => isFormatting, undefined],
  ['its author edited the file', (one) => isOwn(one) && one.isDeliberate, undefined],
  ["the person's own doing", ({ owner, remover }) => owner.by === HUMAN && remover.by === HUMAN, 'discarded'],
  // The person has asked for the edit, most likely.
  [
    "an agent edited some of the person's lines away",
    ({ owner, isDeliberate, isAll }) => owner.by === HUMAN && isDeliberate && !isAll,
    'rejected',
  ],
  // During a long test run, the person is as likely a cause as the run.
  [
    'all of it went late in a long call',
    (one) => isOwn(one) && one.isAll && one.isLate && !one.remover.sure && one.owner.sure && one.hasCompany,
    'lost',
  ],
  [
    'its probable author discarded it',
    (one) => isOwn(one) && one.isAll && !one.owner.sure && !one.remover.call?.hides,
    'doubted',
  ],
  ['its author discarded it', isOwn, 'discarded'],
  [
    'the person removed it from an agent that is alone',
    ({ remover, hasCompany }) => remover.by === HUMAN && !hasCompany,
    'rejected',
  ],
  ['someone else removed it', () => true, 'lost'],
];

/** Undefined if there is nothing to remember. */
export function fateOf(removal: Removal): Fate | undefined {
  return RULES.find(([, fits]) => fits(removal))?.[2];
}
