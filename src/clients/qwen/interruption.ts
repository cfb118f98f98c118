// Qwen Code has no hook for Esc or No. Two other hooks let us infer them.

import { isRecord } from '../../base/files.js';
import type { Payload } from '../client.js';
import { lastMessages, objectOf, textOf } from '../common.js';

/** Qwen ends the turn when the person has cancelled every call of a batch. */
export function isCancelledBatch({ tool_calls: calls }: Payload): boolean {
  return (
    Array.isArray(calls) && calls.length > 0 && calls.every((call) => isRecord(call) && call.status === 'cancelled')
  );
}

const asksModel = ({ type }: Payload): boolean => type === 'user' || type === 'tool_result';

function answers({ type, systemPayload }: Payload): boolean {
  return type === 'assistant' || objectOf(objectOf(systemPayload)?.uiEvent)?.['event.name'] === 'qwen-code.api_error';
}

/** Qwen says that it is idle after every turn. If its last request got neither an answer nor an error, Esc ended that. */
export function isCancelledRequest({ transcript_path: transcript, timestamp }: Payload): boolean {
  const last = lastMessages(textOf(transcript)).findLast((record) => asksModel(record) || answers(record));
  // Qwen does not wait for this hook, so the next turn may have begun.
  return last !== undefined && asksModel(last) && Date.parse(String(last.timestamp)) <= Date.parse(String(timestamp));
}
