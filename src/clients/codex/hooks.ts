import type { Client } from '../client.js';
import { COMMON_EVENTS, isInSight, readCommonFields, textOf, writeCommonOutput } from '../common.js';
import { codexWaker } from './queue.js';

const PATCH_COMMAND = /^(?:cd\s+(?:'[^']*'|"[^"]*"|\S+)\s*&&\s*)?apply_?patch\s*<<\s*(['"]?)(\w+)\1\s*$/;

/** Codex applies the patch itself, as a call of `apply_patch`, if the command holds nothing else. */
function isOnlyAPatch(command = ''): boolean {
  const [first = '', ...rest] = command.trim().split('\n');
  const delimiter = PATCH_COMMAND.exec(first)?.[2];
  return delimiter !== undefined && rest.length > 0 && rest.indexOf(delimiter) === rest.length - 1;
}

export const codex: Client = {
  id: 'codex',
  name: 'codex',
  mcpName: /^codex-mcp-client$/,
  limits: { hook: { bytes: 10_000 }, result: { bytes: 39_000 } },
  pollsWithoutHooks: true,
  // In code mode the model goes on without the result after 31 seconds.
  longestWaitSeconds: 30,
  link: 'session',
  shellVariables: ['CODEX_THREAD_ID', 'CODEX_SESSION_ID', 'CODEX_SANDBOX', 'CODEX_SANDBOX_NETWORK_DISABLED'],
  tools: { edit: ['apply_patch'], shell: ['Bash'], read: [] },
  hidesInstructions: true,
  toolPrefix: 'mcp__agent_messaging__',
  waker: codexWaker,

  // A subagent has a thread of its own, and its parent's session.
  readCall(meta, hookSession) {
    const thread = textOf(meta.threadId);
    const session = textOf(meta.sessionId) ?? hookSession ?? thread;
    if (!thread && !meta.sessionId) return undefined;
    // A direct call has the id that the model's API gave it. Codex makes up this kind for a call from a script.
    const fromScript = textOf(meta.callId)?.startsWith('exec-');
    return { session, subagent: thread === session ? undefined : thread, fromScript };
  },

  readHook(payload) {
    const read = readCommonFields(payload, COMMON_EVENTS);
    const event = { ...read, shows: { line: isInSight(read) } };
    if (!codex.tools.shell.includes(event.tool ?? '')) return event;
    const isHandedOn = isOnlyAPatch(textOf(event.toolInput?.command));
    // Around a shell command, `cwd` is where that one command runs. The session has not moved.
    return { ...event, isHandedOn, cwd: undefined, toolInput: { ...event.toolInput, workdir: event.cwd } };
  },
  writeHook: writeCommonOutput,
};
