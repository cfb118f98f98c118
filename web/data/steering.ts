import type { Need } from '../../src/core/views/need.js';
import type { Overview } from '../../src/http/types/overview.js';
import type { ApiDigest, ApiTask, ConflictChanges, NewTask, TaskFields } from '../../src/http/types/room.js';
import { call, parameters } from './api.js';

export const steering = {
  release: (room: number, pattern: string, holder: string) => call(`rooms/${room}/release`, { pattern, holder }),
  dismiss: (room: number, id: number) => call(`rooms/${room}/dismiss`, { id }),
  dismissAll: (upTo: Overview['mailUpTo']) => call('dismiss', { upTo }),
  dismissWork: ({ room, id, agent, directory }: Extract<Need, { kind: 'left' | 'lost' | 'unlanded' }>) =>
    call(`rooms/${room}/dismiss-work`, { id, agent, directory }),
  addTask: (room: number, task: NewTask) => call<{ id: string; isNew: boolean }>(`rooms/${room}/tasks`, task),
  editTask: (room: number, { id, version }: ApiTask, fields: Partial<TaskFields>) =>
    call(`rooms/${room}/tasks/edit`, { id, version, ...fields }),
  assign: (room: number, id: string, to: string) => call(`rooms/${room}/tasks/assign`, { id, to }),
  end: (room: number, how: 'reopen' | 'cancel' | 'done', { id, version }: ApiTask, note: string) =>
    call(`rooms/${room}/tasks/${how}`, { id, version, note }),
  pin: (room: number, text: string) => call(`rooms/${room}/pins`, { text }),
  unpin: (room: number, id: string) => call(`rooms/${room}/pins/remove`, { id }),
  digest: (room: number, since: string) => call<ApiDigest>(`rooms/${room}/digest?${parameters({ since })}`),
  conflict: (room: number, [one, other]: [string, string], path: string) =>
    call<ConflictChanges>(`rooms/${room}/conflict?${parameters({ one, other, path })}`),
};
