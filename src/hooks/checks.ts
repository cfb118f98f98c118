// What is checked before a client's own tool runs.

import { resolve } from 'node:path';
import { absolutePath, LONGEST_PATH, realPath } from '../base/paths.js';
import { figure } from '../base/text.js';
import type { Action, ResolvedAction } from '../clients/actions.js';
import { checkEdit } from '../core/claims/edits.js';
import type { Settings } from '../core/config/settings.js';
import type { Connection } from '../core/connection.js';
import { type Command, checkCommand, needsCheck, planOf } from '../core/guard/commands.js';
import { noteSeen } from '../core/guard/fresh-view.js';
import { saveIgnored } from '../core/guard/ignored.js';
import { noteMaker } from '../core/guard/makers.js';
import { readShellCommand } from '../core/guard/reading.js';
import { byCheckout, type Planned, type Recorder } from '../core/guard/recorder.js';
import { replacedWork, type Slip, strayWrites, type Writer } from '../core/guard/slips.js';
import { describeDenial, describeEditWarnings } from '../render/claims.js';
import {
  describeCommandDenial,
  describeCommandWarnings,
  describeSlipDenial,
  describeSlipWarnings,
} from '../render/guard.js';

export interface Verdict {
  /** Why the action must not happen. */
  denial?: string | undefined;
  warnings?: string[];
}

/** A tool call that is about to run. */
export interface ToolUse {
  action: ResolvedAction;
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

const writerOf = ({ recorder, action }: ToolUse, sightings: Writer['sightings']): Writer => ({
  name: recorder.name,
  subagent: action.subagent,
  sightings,
});

const judgeSlips = (slips: Slip[], isStrict: boolean, cwd: string): Verdict =>
  slips.length > 0 && isStrict
    ? { denial: describeSlipDenial(slips, cwd) }
    : { warnings: describeSlipWarnings(slips, cwd) };

/** A check that fails lets the call through, so then too its start is recorded. */
async function startUnlessDenied(judging: Promise<Verdict>, start: () => Promise<void>): Promise<Verdict> {
  const verdict = await judging.catch(async (error: unknown) => {
    await start();
    throw error;
  });
  if (!verdict.denial) await start();
  return verdict;
}

const edits: Check = async (use) => {
  const { action, cwd, id, settings, recorder, connect, begin } = use;
  if (action.kind !== 'edit' || action.paths.length === 0) return undefined;
  const locate = (path: string): string => realPath(absolutePath(path, cwd));
  const writes = action.paths.map(locate);
  const writer = writerOf(use, await recorder.lookAtFiles(writes));
  const judge = async (): Promise<Verdict> => {
    const connection = await connect();
    const check = await checkEdit(connection, action.paths, cwd);
    const claims = { denial: describeDenial(check), warnings: describeEditWarnings(check) };
    if (claims.denial || settings.guard === 'off') return claims;
    const contents = new Map(Object.entries(action.replaced ?? {}).map(([path, text]) => [locate(path), text]));
    const slips = [...(await strayWrites(writer, cwd, writes)), ...(await replacedWork(connection, writer, contents))];
    const { denial, warnings = [] } = judgeSlips(slips, settings.guard === 'deny', cwd);
    return { denial, warnings: [...warnings, ...claims.warnings] };
  };
  return startUnlessDenied(judge(), () => begin({ id, kind: 'edit', tops: [], text: action.text, writes }));
};

async function judgeCommand(use: ToolUse, command: Command): Promise<Verdict> {
  const { action, cwd, settings, connect } = use;
  if (settings.guard === 'off' || !needsCheck(command)) return {};
  const slips = await strayWrites(writerOf(use, command.sightings), cwd, planOf(command.effects).writes);
  const { denial, warnings = [] } = judgeSlips(slips, settings.guard === 'deny' && !command.forced, cwd);
  if (denial) return { denial };
  const check = await checkCommand(await connect(), command);
  if (check.isDenied) return { denial: describeCommandDenial(check, action.kind === 'shell') };
  return { warnings: [...warnings, ...describeCommandWarnings(check)] };
}

/** A tool that removes the session's worktree is checked as the command that would. */
function commandOf({ action }: ToolUse): Omit<Extract<Action, { kind: 'shell' }>, 'kind'> | undefined {
  if (action.kind !== 'remove-worktree') return action.kind === 'shell' ? action : undefined;
  return { command: 'git worktree remove --force --force "$(git rev-parse --show-toplevel)"', directory: undefined };
}

const commands: Check = async (use) => {
  const { cwd, id, settings, recorder, begin } = use;
  const { command: text, directory = '.', inBackground } = commandOf(use) ?? {};
  if (text === undefined) return undefined;
  const start = resolve(cwd, directory);
  const { onlyReads, isOurs, forced, predict, scripts, leavesJob, named, rerun } = await readShellCommand(text, start);
  const { subagent } = use.action;
  // What a subagent reads is not in its parent's conversation.
  const see = async (): Promise<void> => (subagent ? undefined : noteSeen(settings, recorder, named));
  if (onlyReads) {
    await see();
    if (!isOurs) return undefined;
    // `try` changes nothing here, so it is no call. But it may open a port, and in a sandbox it cannot look for itself.
    const sightings = await recorder.lookAround([start, cwd, ...(await recorder.journals()).map(({ top }) => top)]);
    return judgeCommand(use, { text, effects: [], sightings, subagent, forced, stashedFor: undefined });
  }
  const [predicted] = await Promise.allSettled([predict?.(), recorder.lookAround([start, cwd])]);
  const effects = (predicted.status === 'fulfilled' && predicted.value) || [];
  const tops = effects.flatMap((effect) => ('top' in effect ? effect.top : [...byCheckout(effect.paths).keys()]));
  const sightings = await recorder.lookAround([start, cwd, ...new Set(tops)]);
  const judge = async (): Promise<Verdict> => {
    if (predicted.status === 'rejected') throw predicted.reason;
    return judgeCommand(use, { text, effects, sightings, subagent, forced, stashedFor: rerun('stash') });
  };
  return startUnlessDenied(judge(), async () => {
    for (const effect of effects) {
      const journal = effect.kind === 'remove-ignored' && sightings.get(effect.top)?.journal;
      if (journal && settings.saveCopies) await saveIgnored(journal, effect.single);
    }
    await begin({
      id,
      kind: 'command',
      tops: [...sightings.keys()],
      text,
      scripts,
      ...planOf(effects),
      leavesJob: leavesJob || inBackground === true,
    });
    await see();
    const by = recorder.name;
    for (const effect of effects)
      if (by && (effect.kind === 'make-stash' || effect.kind === 'make-commit'))
        await noteMaker(sightings.get(effect.top)?.journal, { by, subagent }, effect);
  });
};

const CHECKS: Check[] = [overlongPaths, edits, commands];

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
