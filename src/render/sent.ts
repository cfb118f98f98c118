import type { Sent } from '../core/sending.js';
import { describeSplit, someNames } from './agents.js';

export function describeSent({ message, audience, split }: Sent, projectArgument: string): string[] {
  return [
    `Message sent: #${message.id}`,
    audience.length > 0 ? `Here now: ${someNames(audience)}.` : 'No other agent is in the room now.',
    ...describeSplit(split, projectArgument),
  ];
}
