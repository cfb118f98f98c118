import type { ClientProfile } from '../clients/client.js';
import type { Connection } from '../core/connection.js';
import type { Inbox } from '../core/mail/inbox.js';
import type { Part } from '../core/mail/parts.js';
import { type Arguments, type Parameter, type Parameters, readArguments, text } from './parameters.js';
import type { Scripts } from './scripts.js';

export interface ToolContext {
  connection: Connection;
  client: ClientProfile;
  /** The id of the subagent that calls. It acts as its parent, but its results must not use up the parent's mail. */
  subagent: string | undefined;
  /** Set if a script makes the call, so that the model may never see the result. */
  scripts?: Scripts | undefined;
  signal: AbortSignal;
}

/** Whether unseen mail should end the call's wait for a claim or an answer. */
export function heedsMail({ subagent, scripts }: ToolContext): boolean {
  return !subagent && !scripts?.hasLeftMail;
}

export interface Reply {
  lines: string[];
  /** The room that the call was about, if it exists. */
  room: number | undefined;
  /** The lines are a refusal. */
  refused?: boolean;
  /** The store has just failed, so no mail can be handed over. */
  storeFailed?: boolean;
  /** The messages that `lines` hand over. */
  shown?: Part[] | undefined;
  /** Set by a tool whose lines hold the unseen messages already. */
  inbox?: Inbox;
}

interface Definition<P extends Parameters> {
  name: string;
  description: string;
  /** `read` changes nothing that others see, `set` may be repeated to the same effect, `add` may not. */
  effect: 'read' | 'set' | 'add';
  parameters: P;
  run(args: Arguments<P & { project_path: Parameter<string> }>, call: ToolContext): Promise<Reply>;
}

export interface Tool extends Omit<Definition<Parameters>, 'run'> {
  run(given: Record<string, unknown>, call: ToolContext): Promise<Reply>;
}

export function defineTool<P extends Parameters>(definition: Definition<P>): Tool {
  const parameters = { ...definition.parameters, project_path: text("Only for another project's room.") };
  return {
    ...definition,
    parameters,
    run: async (given, call) => definition.run(readArguments(parameters, given), call),
  };
}
