import { agentsLifecycle } from '../agents/lifecycle.js';
import { claimsLifecycle } from '../claims/lifecycle.js';
import { guardLifecycle } from '../guard/lifecycle.js';
import type { Lifecycle } from '../lifecycle.js';
import { mailLifecycle } from '../mail/lifecycle.js';
import { messagesLifecycle } from '../messages/lifecycle.js';
import { pinsLifecycle } from '../pins/lifecycle.js';
import { roomsLifecycle } from '../rooms/lifecycle.js';
import { tasksLifecycle } from '../tasks/lifecycle.js';

/** Handlers run in this order, so each may rely on those before it, unless `Lifecycle` says that they run side by side. */
export const CONCEPTS: Lifecycle[] = [
  roomsLifecycle,
  messagesLifecycle,
  agentsLifecycle,
  mailLifecycle,
  claimsLifecycle,
  guardLifecycle,
  tasksLifecycle,
  pinsLifecycle,
];
