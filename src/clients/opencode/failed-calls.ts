// OpenCode tells a plugin of no tool that throws, but lets it change the messages before each request to the model.

interface MessagePart {
  id: string;
  tool?: string;
  callID?: string;
  state?: { status: string; error?: string };
}

export type Transcript = { info: { sessionID: string }; parts: MessagePart[] }[];

/** Runs the hook for a call that has failed, and adds its text to the call's error. */
export class FailedCalls {
  /** By the id of the call's part. OpenCode does not store our change, so each request needs it again. */
  readonly #texts = new Map<string, string>();
  readonly #summarising = new Set<string>();

  constructor(
    private readonly afterTool: (session: string, tool: string, callID: string | undefined) => Promise<string>,
  ) {}

  /** The session's next request is for a summary, which must not use up mail. */
  expectSummary(session: string): void {
    this.#summarising.add(session);
  }

  async addTo(messages: Transcript): Promise<void> {
    const last = messages.at(-1);
    if (last && !this.#summarising.delete(last.info.sessionID)) {
      for (const { id, tool, callID, state } of last.parts)
        if (tool && state?.status === 'error' && !this.#texts.has(id))
          this.#texts.set(id, await this.afterTool(last.info.sessionID, tool, callID));
    }
    for (const { id, state } of messages.flatMap(({ parts }) => parts)) {
      const text = this.#texts.get(id);
      if (text && state && !state.error?.endsWith(text)) state.error = `${state.error}\n\n${text}`;
    }
  }
}
