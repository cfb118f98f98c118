// What is checked before a client's own tool runs.

import { resolve } from 'node:path';
import { absolutePath, LONGEST_PATH, realPath } from '../base/paths.js';
import { figure } from '../base/text.js';
import type { Action } from '../clients/actions.js';
import { checkEdit } from '../core/claims/edits.js';
import type { Settings } from '../core/config/settings.js';
import type { Connection } from '../core/connection.js';
import type { Intents } from '../core/guard/intents.js';
import { readShellCommand } from '../core/guard/reading.js';
import { describeDenial, describeEditWarnings } from '../render/claims.js';
import { describeCommandDenial, describeCommandWarnings } from '../render/guard.js';

export interface Verdict {
  /** Why the action must not happen. */
  denial?: string | undefined;
  warnings?: string[];
}

/** A tool call that is about to run. */
export interface ToolUse {
  action: Action;
  /** What its paths are relative to. */
  cwd: string;
  settings: Settings;
  intents: Intents;
  /** Opens the store, which a check does only when it must. */
  connect(): Promise<Connection>;
}

/** Undefined if it has no interest in the action. */
type Check = (use: ToolUse) => Promise<Verdict | undefined>;

const overlongPaths: Check = async ({ action }) => {
  const paths = action.kind === 'edit' ? action.paths : action.kind === 'shell' ? [action.directory ?? ''] : [];
  const length = paths.find((path) => path.length > LONGEST_PATH)?.length;
  if (length === undefined) return undefined;
  return {
    denial: `agent-messaging: a path has ${figure(length)} characters, and the limit is ${figure(LONGEST_PATH)}. Use a shorter one.`,
  };
};

const claimedFiles: Check = async ({ action, cwd, intents, connect }) => {
  if (action.kind !== 'edit' || action.paths.length === 0) return undefined;
  const check = await checkEdit(await connect(), action.paths, cwd);
  if (check.denied.length === 0)
    await intents.begin(
      action.paths.map((path) => realPath(absolutePath(path, cwd))),
      false,
    );
  return { denial: describeDenial(check), warnings: describeEditWarnings(check) };
};

const shellCommands: Check = async ({ action, cwd, settings, intents, connect }) => {
  if (action.kind !== 'shell') return undefined;
  const reading = await readShellCommand(action.command, resolve(cwd, action.directory ?? '.'));
  if (reading.onlyReads) return undefined;
  const { checkCommand } = await import('../core/guard/commands.js');
  const check = await checkCommand(settings, intents, reading, connect);
  return (
    check && (check.isDenied ? { denial: describeCommandDenial(check) } : { warnings: describeCommandWarnings(check) })
  );
};

const CHECKS: Check[] = [overlongPaths, claimedFiles, shellCommands];

/** The first denial, or else all the warnings. */
export async function checkAction(use: ToolUse): Promise<Verdict> {
  const warnings: string[] = [];
  for (const check of CHECKS) {
    const verdict = await check(use);
    if (verdict?.denial) return verdict;
    warnings.push(...(verdict?.warnings ?? []));
  }
  return { warnings };
}
