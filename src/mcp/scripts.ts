// Some models call our tools from a script, and see only what it prints. So the result of such a call uses up no mail,
// and the hook that follows the call gives it. A wait is the exception: it must use up what it returns, or the next
// would return at once. The hook then repeats it.
import type { ClientProfile } from '../clients/client.js';
import type { Inbox } from '../core/mail/inbox.js';
import { hookText } from '../render/hook.js';

interface Waited {
  subagent: string | undefined;
  inbox: Inbox;
  /** As a hook would give it. */
  text: string | undefined;
}

/** What one session's scripts were given, as far as its model may not know it. */
export class Scripts {
  #waited: Waited[] = [];
  /** Whether a hook follows this session's calls. The person may not have trusted it. */
  #isHooked = false;
  /** The last result left mail unseen. That mail must not end one wait for a claim or an answer after another. */
  hasLeftMail = false;

  keep(client: ClientProfile, me: string, subagent: string | undefined, remarks: string[], inbox: Inbox): void {
    if (inbox.handover || remarks.length > 0)
      this.#waited.push({ subagent, inbox, text: hookText(client, me, remarks, inbox, true) });
  }

  /** For the hook after a tool: what a wait has given to a script. */
  takeForHook(subagent: string | undefined): string | undefined {
    this.#isHooked = true;
    this.hasLeftMail = false;
    const index = this.#waited.findIndex((waited) => waited.subagent === subagent);
    return index < 0 ? undefined : this.#waited.splice(index, 1)[0]?.text;
  }

  /** Without hooks, the next wait is the only chance to say what the last one gave. It says so once. */
  takeReminder(): string[] {
    if (this.#isHooked) return [];
    const given = this.#waited.splice(0).map(({ inbox }) => inbox);
    const ids = given.flatMap(({ messages }) => messages.map(({ id }) => id));
    const reread = `read_messages with after: ${Math.min(...ids) - 1} shows them`;
    return [
      ...(ids.length > 0
        ? [`Your last wait gave ${ids.length} message(s). If its script did not print them, ${reread}.`]
        : []),
      ...given.flatMap(({ notes }) => notes.map((note) => `From your last wait: ${note}`)),
    ];
  }
}
