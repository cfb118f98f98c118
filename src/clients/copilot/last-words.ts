// Copilot's stop hook names only the transcript, which Copilot writes in the background and so a moment later.

import type { Payload } from '../client.js';
import { lastMessages, objectOf, textOf } from '../common.js';

const PAUSE_MS = 40;
const MOST_LOOKS = 12;

/** The answer that ended the turn, if the transcript has come that far. */
function finalAnswerIn(transcript: string): Payload | undefined {
  const last = lastMessages(transcript).findLast(
    ({ type, agentId }) => !agentId && (type === 'user.message' || type === 'assistant.message'),
  );
  const answer = last?.type === 'assistant.message' ? objectOf(last.data) : undefined;
  return Array.isArray(answer?.toolRequests) && answer.toolRequests.length > 0 ? undefined : answer;
}

export function lastWordsIn(transcript: string | undefined): string | undefined {
  for (let looks = 0; transcript && looks < MOST_LOOKS; looks++) {
    const answer = finalAnswerIn(transcript);
    if (answer) return textOf(answer.content);
    // The hook's process has nothing else to do meanwhile.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, PAUSE_MS);
  }
  return undefined;
}
