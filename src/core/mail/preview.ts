// What would become of a message from the person, if it were sent now.

import { dryRun, type Tx } from '../../store/store.js';
import { livingIn } from '../agents/presence.js';
import { isPaused } from '../agents/wakes.js';
import type { Context } from '../config/context.js';
import type { Settings } from '../config/settings.js';
import { type Address, address } from '../messages/addressing.js';
import { checkMessage } from '../messages/limits.js';
import { remarkOnUnanswered } from './questions.js';
import { notify, type Sent } from './sending.js';

export interface Preview extends Pick<Sent, 'recipients' | 'remarks'> {
  to: string[] | undefined;
  /** Paused agents that are not recipients. The post ends their pause, so their earlier mail may wake them. */
  resumed: string[];
}

async function previewIn(tx: Tx, room: number, draft: Address, settings: Settings): Promise<Preview> {
  const sender = { origin: 'human' } as const;
  const present = await livingIn(tx, room);
  const addressing = await address(tx, room, sender, draft, present);
  const { to, recipients } = addressing;
  const remarks = [...addressing.remarks, ...(await remarkOnUnanswered(tx, room, addressing))];
  const { reached, others } = await notify(tx, { room, present, recipients }, sender, draft, settings);
  const stillPaused = others.filter(isPaused);
  const resumed = present
    .filter((agent) => isPaused(agent) && ![...stillPaused, ...recipients].some(({ key }) => key === agent.key))
    .map(({ name }) => name);
  return { to, recipients: reached, remarks, resumed };
}

/** It is refused as the send would be, unless it is only blank. */
export function previewSend({ store, settings }: Context, room: number, draft: Address): Promise<Preview> {
  if (draft.content.trim() !== '') checkMessage(draft.content, undefined);
  return store.read((tx) => previewIn(dryRun(tx), room, draft, settings));
}
