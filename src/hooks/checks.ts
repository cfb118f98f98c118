// What is checked before a client's own tool runs.

import { resolve } from 'node:path';
import { absolutePath, LONGEST_PATH, realPath } from '../base/paths.js';
import { figure } from '../base/text.js';
import type { Action } from '../clients/actions.js';
import { checkEdit } from '../core/claims/edits.js';
import type { Settings } from '../core/config/settings.js';
import type { Connection } from '../core/connection.js';
import { readShellCommand } from '../core/guard/reading.js';
import { byCheckout, type Planned, type Recorder } from '../core/guard/recorder.js';
import { describeDenial, describeEditWarnings } from '../render/claims.js';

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
  /** Pairs this hook with the one after the call. */
  id: string;
  recorder: Recorder;
  /** Records that the call starts. A check does this last, and only if it lets the call through. */
  begin(call: Planned): Promise<void>;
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

const claimedFiles: Check = async ({ action, cwd, id, recorder, connect, begin }) => {
  if (action.kind !== 'edit' || action.paths.length === 0) return undefined;
  const writes = action.paths.map((path) => realPath(absolutePath(path, cwd)));
  await recorder.lookAtFiles(writes);
  const check = await connect().then((connection) => checkEdit(connection, action.paths, cwd));
  if (check.denied.length === 0) await begin({ id, kind: 'edit', tops: [], text: action.text, writes });
  return { denial: describeDenial(check), warnings: describeEditWarnings(check) };
};

const shellCommands: Check = async ({ action, cwd, id, recorder, begin }) => {
  if (action.kind !== 'shell') return undefined;
  const start = resolve(cwd, action.directory ?? '.');
  const { onlyReads, predict, scripts, leavesJob } = await readShellCommand(action.command, start);
  if (onlyReads) return undefined;
  const [effects = []] = await Promise.all([predict?.(), recorder.lookAround([start, cwd])]);
  const writes = effects.flatMap((effect) => (effect.kind === 'write' ? effect.paths : []));
  const moves = effects.flatMap((effect) =>
    effect.kind === 'discard'
      ? effect.paths
      : effect.kind === 'take-stash'
        ? effect.taken.flatMap(({ paths }) => paths.map((path) => resolve(effect.top, path)))
        : [],
  );
  const sightings = await recorder.lookAround([start, cwd, ...byCheckout([...writes, ...moves]).keys()]);
  const hides = effects.some(({ kind }) => kind === 'make-stash' || kind === 'stage');
  await begin({
    id,
    kind: 'command',
    tops: [...sightings.keys()],
    text: action.command,
    writes,
    moves,
    scripts,
    hides,
    leavesJob: leavesJob || action.inBackground === true,
  });
  return undefined;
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
