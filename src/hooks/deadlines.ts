/** A hook lets its agent go on within 2 seconds. This leaves time for a process to start and to end. */
export const HOOK_DEADLINE_MS = 1700;
/** After this a hook starts no more work on the store, so that what is under way can finish over a slow link. */
export const STORE_DEADLINE_MS = 1100;
/** After this a hook gives the briefing that it has, without the mail. */
export const BRIEFING_DEADLINE_MS = HOOK_DEADLINE_MS - 200;
