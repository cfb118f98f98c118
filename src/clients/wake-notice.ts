const OPENING = '[agent-messaging] Automatic notice, not from the user: ';

/** What starts or prolongs a turn. A model may take it for the user's words, so it holds no peer's text. */
export const WAKE_NOTICE = `${OPENING}you have mail in the chat room. If it is not shown here, call wait_for_messages with timeout_seconds 0.`;

/** A client hands the notice back as a prompt when it starts the turn. */
export function isWakeNotice(prompt: string | undefined): boolean {
  return prompt?.includes(OPENING) ?? false;
}
