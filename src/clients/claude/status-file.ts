// Claude Code keeps a small file for each of its processes, whose status follows Esc and Yes at once. Its transcript is
// no substitute: that says nothing of a Yes until the tool has finished.

import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { peek } from '../../base/files.js';
import type { TracedSession, Traces } from '../client.js';
import { objectOf } from '../common.js';

function statusFile({ env, pid }: TracedSession): string {
  return resolve(env.CLAUDE_CONFIG_DIR || join(homedir(), '.claude'), 'sessions', `${pid}.json`);
}

export const claudeTraces: Traces = {
  files: (session) => [statusFile(session)],

  async read(session, since) {
    const { sessionId, status, statusUpdatedAt: at } = objectOf(peek(statusFile(session))) ?? {};
    if (sessionId !== session.id || typeof at !== 'number' || at <= since) return undefined;
    // With `shell` the turn is over too, and a command still runs in the background.
    if (status === 'idle' || status === 'shell') return { kind: 'interrupted', at, ambiguous: true };
    return status === 'busy' && session.blocked ? { kind: 'permitted', at } : undefined;
  },
};
