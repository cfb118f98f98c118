// What it means that some work has left a file. The rules are tried in order, and the first that fits decides.
import { HUMAN } from '../base/person.js';
import type { Attribution } from './attribution.js';
import type { Mark } from './weave.js';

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
  /** None of the owner's work is left in the file. */
  isAll: boolean;
  /** The work and what is there in its place differ only in formatting. */
  isFormatting: boolean;
  /** The work is that of a subagent which still runs. */
  isSubagentRunning: boolean;
  /** Another agent than the owner is in the checkout, or that is not known. */
  hasCompany: boolean;
}

const isOwn = ({ owner, remover, isSubagentRunning }: Removal): boolean =>
  owner.by === remover.by && !(isSubagentRunning && remover.subagent !== owner.subagent);

/** Undefined: there is nothing to remember. */
const RULES: Record<string, [fate: Fate | undefined, fits: (removal: Removal) => boolean]> = {
  'only the formatting is gone': [undefined, ({ isFormatting }) => isFormatting],
  'its author edited the file': [undefined, (one) => isOwn(one) && one.remover.isDeliberate],
  "the person's own doing": ['discarded', ({ owner, remover }) => owner.by === HUMAN && remover.by === HUMAN],
  // The person has asked for the edit, most likely.
  "an edit took some of the person's lines": [
    'rejected',
    (one) => one.owner.by === HUMAN && one.remover.isDeliberate && !one.isAll,
  ],
  "all of it went during its author's command, perhaps by another's": [
    'lost',
    (one) => isOwn(one) && one.isAll && one.remover.isDoubtful && one.hasCompany,
  ],
  'its probable author discarded it': [
    'doubted',
    (one) => isOwn(one) && one.isAll && !one.owner.sure && !one.remover.call?.hides && !one.remover.call?.givesUp,
  ],
  'its author discarded it': ['discarded', isOwn],
  'the person removed it from an agent that is alone': [
    'rejected',
    (one) => one.remover.by === HUMAN && !one.hasCompany,
  ],
  'someone else removed it': ['lost', () => true],
};

export function fateOf(removal: Removal): Fate | undefined {
  return Object.values(RULES).find(([, fits]) => fits(removal))?.[0];
}
