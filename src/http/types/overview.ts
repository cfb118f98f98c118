//   GET  /api/events?room=KEY          server-sent events: `overview`, and with a room, `room` and `board`. Each comes at once
//                                      and again when it changes; `ping` comes every 15 s. Messages are fetched by number
//                                      when `lastId` grows, so a lost connection leaves no gap and no double.
//   POST /api/rooms/KEY/dismiss        {id} -> {}, for mail to the person that needs no answer
//   POST /api/dismiss                  {upTo} -> {}, for all such mail, with `mailUpTo` of the overview
//   POST /api/rooms/KEY/dismiss-work   {id, agent, directory} -> {}, for a need of the kind `left`, `lost` or `unlanded`

import type { Need } from '../../core/views/need.js';

export interface Overview {
  /** By recent activity. */
  rooms: { key: number; path: string; activeAt: number; messages: number; agents: string[] }[];
  /** Mail comes last, the newest first. */
  needs: Need[];
  /** Set while config.json cannot be understood, and so something is not being stored. */
  settingsProblem: string | null;
  /** How much older mail to the person is not in `needs`. */
  moreMail: number;
  /** By room, the number of the newest mail to the person. */
  mailUpTo: Record<string, number>;
}
