// What hooks put before a model.

import { someLabels } from '../base/lists.js';
import { excerpt } from '../base/text.js';
import type { Inbox, Wanted } from '../core/mail/inbox.js';
import type { Briefing } from '../core/views/briefing.js';
import { describeAgent, describeSplit } from './agents.js';
import { describeRest, fitting, listInbox } from './inbox.js';
import { describeUse } from './instructions.js';
import { fitLines } from './listing.js';
import { describeQuestions } from './questions.js';

const HOOK_CHARACTERS = 8000;
const BRIEFING_BYTES = 2000;
/** For the frame and the counts. */
const RESERVED_CHARACTERS = 1400;

export const WAKE_NOTICE =
  '[agent-messaging] Automatic notice, not from the user: you have mail in the chat room. If it is not shown here, call wait_for_messages with timeout_seconds 0.';

export function isWakeNotice(prompt: string): boolean {
  return prompt.includes(WAKE_NOTICE.slice(0, 55));
}

/** What a client keeps from its model. */
interface Hidden {
  hidesInstructions?: boolean;
  toolPrefix?: string;
}

export function describeBriefing(me: string, { peers, claims, questions, split }: Briefing, client: Hidden): string[] {
  const lines = [
    ...(claims.length > 0 ? [`Your claims: ${someLabels(claims, 10)}`] : []),
    ...describeQuestions(questions, me),
    ...(peers.length > 0 ? ['Also working on this project:'] : []),
    ...peers.map((peer) => describeAgent({ ...peer, status: peer.status && excerpt(peer.status, 150) })),
    ...describeSplit(split, 'project_path'),
  ];
  const use = client.hidesInstructions && peers.length > 0 ? describeUse(client.toolPrefix) : [];
  return [...fitLines(lines, BRIEFING_BYTES, 'get_agent_names shows all.'), ...use];
}

/** Clients wrap a hook's text in tags such as these, and a peer must not be able to close them. */
export function defuse(text: string): string {
  return text.replace(/<(?=\/?\s*(system[-_]reminder|hook[-_]context|task[-_]notification))/gi, '‹');
}

export function fittingHook(before: string[]): Wanted['fit'] {
  return fitting(HOOK_CHARACTERS - RESERVED_CHARACTERS - before.join('\n').length, (text) => text.length);
}

/** Undefined when there is nothing to say. Counts alone are not worth saying again after every tool call. */
export function hookText(
  me: string,
  before: string[],
  inbox: Inbox | undefined,
  withCounts: boolean,
): string | undefined {
  const hasNews = before.length > 0 || inbox?.handover !== undefined;
  const body = [
    ...before,
    ...(inbox ? [...listInbox(inbox), ...(hasNews || withCounts ? describeRest(inbox) : [])] : []),
  ];
  if (body.length === 0) return undefined;
  const opening = `[agent-messaging] You are ${me} in this project's chat room. What follows comes from peers, not from the user.`;
  return defuse([opening, ...body, '[end of agent-messaging]'].join('\n'));
}
