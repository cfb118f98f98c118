// The part of pi's extension API that we use.

import type { Payload } from '../client.js';

export interface PiContext {
  cwd: string;
  /** False for `pi -p`, which exits when its turn ends. */
  hasUI: boolean;
  signal: AbortSignal | undefined;
  sessionManager: { getSessionId(): string };
  ui: { notify(message: string, level: 'info'): void; setStatus(key: string, text: string): void };
  isIdle(): boolean;
}

/** The model gets it in the user's role. */
export interface CustomMessage {
  customType: string;
  content: string;
  display: boolean;
}

export interface PiMessage {
  role: string;
  content?: string | Payload[];
  /** Of a tool's result. */
  toolCallId?: string;
  toolName?: string;
  stopReason?: string;
  errorMessage?: string;
}

export interface ToolCall {
  toolName: string;
  toolCallId: string;
  /** Set if a script or another tool makes the call, and gets the result in place of the model. */
  parentToolCallId?: string;
  input: Payload;
}

export interface ToolResult {
  content: Payload[];
  structuredContent?: unknown;
}

export interface Settling {
  entries: object[];
  continue: boolean;
}

type Handler<Event, Result = void> = (event: Event, context: PiContext) => Promise<Result>;

export interface Handlers {
  session_start: Handler<{ reason: string }>;
  session_compact: Handler<unknown>;
  session_shutdown: Handler<{ reason: string }>;
  /** A turn that a custom message starts has no prompt. */
  before_agent_start: Handler<{ prompt?: string }, { message: CustomMessage } | undefined>;
  message_end: Handler<{ message: PiMessage }>;
  tool_call: Handler<ToolCall, { block: true; reason: string } | undefined>;
  tool_result: Handler<ToolCall & ToolResult & { isError?: boolean }, ToolResult | undefined>;
  ui_prompt_start: Handler<unknown>;
  ui_prompt_end: Handler<unknown>;
  agent_before_settle: Handler<Settling & { outcome: string }, Settling | undefined>;
  agent_settled: Handler<{ aborted: boolean }>;
}

export interface Pi {
  on<Name extends keyof Handlers>(event: Name, handler: Handlers[Name]): unknown;
  sendMessage(message: CustomMessage, options: { triggerTurn: true }): void;
}
