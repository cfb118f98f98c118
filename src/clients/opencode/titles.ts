// OpenCode does not say who set a title. A session starts with a placeholder, which OpenCode replaces once with a summary
// of the first prompt. Any other title is the person's.

const PLACEHOLDER = /^New session - \d{4}-/;

interface Title {
  /** Unset while the session has its placeholder. */
  summary?: string;
  name?: string;
}

const joined = ({ name, summary }: Title): string => [name, summary].filter(Boolean).join(' · ');

/** Puts the agent's name before the titles that OpenCode has made itself. */
export class Titles {
  readonly #free = new Map<string, Title>();

  constructor(private readonly set: (session: string, title: string) => void) {}

  isFree(session: string): boolean {
    return this.#free.has(session);
  }

  /** The session has this title now. */
  note(session: string, text: string | undefined): void {
    if (text === undefined) return;
    const title = this.#free.get(session);
    if (PLACEHOLDER.test(text)) this.#free.set(session, title ?? {});
    else if (title && title.summary === undefined) this.#change(session, { ...title, summary: text });
    else if (title && text !== title.summary && text !== joined(title)) this.#free.delete(session);
  }

  name(session: string, name: string): void {
    const title = this.#free.get(session);
    if (title && title.name === undefined) this.#change(session, { ...title, name });
  }

  /** The name waits for the summary, because OpenCode makes none for a session that has a title. */
  #change(session: string, title: Title): void {
    this.#free.set(session, title);
    if (title.name && title.summary) this.set(session, joined(title));
  }
}
