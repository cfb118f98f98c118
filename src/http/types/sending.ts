//   POST /api/rooms/KEY/messages   NewMessage -> Posted

export interface NewMessage {
  content: string;
  replyTo?: number | undefined;
  to?: string[] | undefined;
}

export interface Posted {
  id: number;
  /** Who gets it when, in words. */
  delivery: string[];
}
