// Copilot CLI has no hook for Esc or for the answer to a permission prompt. Both are in the session's transcript.

import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Payload, TracedSession, Traces } from '../client.js';
import { objectOf, textOf } from '../common.js';
import { lastMessages } from '../gemini/transcript.js';
import { copilotFolder } from './folder.js';

function transcriptOf({ env, id }: TracedSession): string {
  // A server is given its session's id, which hooks tell us only with the first prompt.
  const session = id ?? env.COPILOT_AGENT_SESSION_ID ?? '';
  return join(copilotFolder(env, homedir()), 'session-state', session, 'events.jsonl');
}

const timeOf = ({ timestamp }: Payload): number => Date.parse(String(timestamp));

/** The last record of one of these types that is not a subagent's. */
function lastOwn(records: Payload[], ...types: string[]): Payload | undefined {
  return records.findLast(({ type, agentId }) => types.includes(String(type)) && !agentId);
}

export function lastWordsIn(transcript: string | undefined): string | undefined {
  const last = lastOwn(lastMessages(transcript), 'user.message', 'assistant.message');
  return last?.type === 'assistant.message' ? textOf(objectOf(last.data)?.content) : undefined;
}

export const copilotTraces: Traces = {
  files: (session) => [transcriptOf(session)],

  async read(session, since) {
    const records = lastMessages(transcriptOf(session)).filter((record) => timeOf(record) > since);
    const last = lastOwn(records, 'user.message', 'abort');
    if (last?.type === 'abort') return { kind: 'interrupted', at: timeOf(last) };
    const answer = records.findLast(({ type }) => type === 'permission.requested' || type === 'permission.completed');
    return session.blocked && answer?.type === 'permission.completed'
      ? { kind: 'permitted', at: timeOf(answer) }
      : undefined;
  },
};
