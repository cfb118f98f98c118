// What is checked before a client's own tool runs.

import type { Action } from '../clients/actions.js';
import { checkEdit } from '../core/claims/edits.js';
import type { LocalConnection } from '../core/connections/local.js';
import { describeDenial, describeEditWarnings } from '../render/claims.js';

export interface Verdict {
  /** Why the action must not happen. */
  denial?: string | undefined;
  warnings?: string[];
}

/** Undefined if it has no interest in the action. `cwd` is what the action's paths are relative to. */
type Check = (connection: LocalConnection, action: Action, cwd: string | undefined) => Promise<Verdict | undefined>;

const claimedFiles: Check = async (connection, action, cwd) => {
  if (action.kind !== 'edit' || action.paths.length === 0) return undefined;
  const check = await checkEdit(connection, action.paths, cwd);
  return { denial: describeDenial(check), warnings: describeEditWarnings(check) };
};

const CHECKS: Check[] = [claimedFiles];

/** The first denial, or else all the warnings. */
export async function checkAction(...args: Parameters<Check>): Promise<Verdict> {
  const warnings: string[] = [];
  for (const check of CHECKS) {
    const verdict = await check(...args);
    if (verdict?.denial) return verdict;
    warnings.push(...(verdict?.warnings ?? []));
  }
  return { warnings };
}
