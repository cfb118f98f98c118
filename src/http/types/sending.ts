//   POST /api/rooms/KEY/messages   NewMessage -> Posted
//   POST /api/rooms/KEY/preview    NewMessage -> Previewed, and nothing is stored

export interface NewMessage {
  content: string;
  replyTo?: number | undefined;
  to?: string[] | undefined;
  /** It is nobody's mail, so it wakes nobody. Not with `to`. */
  quiet?: boolean | undefined;
  /** A later send to the room with the same key stores nothing, and is answered with this one's number. */
  key?: string | undefined;
}

export interface Posted {
  id: number;
  /** Who gets it when, in words. */
  delivery: string[];
}

export interface Previewed {
  /** Who would get it when, in words. Empty if a mistyped name would have it refused. */
  delivery: string[];
  /** About mistyped names. */
  warnings: string[];
}
