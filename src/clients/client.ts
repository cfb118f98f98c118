import type { TextLimit } from '../base/budget.js';

export type Payload = Record<string, unknown>;

export type HookKind =
  'start' | 'prompt' | 'before-tool' | 'permission' | 'permitted' | 'after-tool' | 'stop' | 'failure' | 'wake' | 'end';

export interface EndedCall {
  tool?: string | undefined;
  toolInput?: Payload | undefined;
  /** For `after-tool`: the command ran and failed. Set only where the hook's text reaches the model. */
  hasFailed?: boolean;
}

/** A hook's input, in the same words for every client. */
export interface HookEvent extends EndedCall {
  kind: HookKind;
  /** The client's own name for the event. */
  name: string;
  sessionId: string;
  /** Where the session is now, which need not be where it started. */
  cwd: string | undefined;
  /** The id of the subagent that it comes from. */
  subagent: string | undefined;
  /** For `stop`: the person has ended the turn. */
  interrupted?: boolean;
  /** For `start` and `end`: startup, resume, clear, compact and the like. */
  cause?: string | undefined;
  /** For `prompt`, if the person may have written it. */
  prompt?: string | undefined;
  /** For `stop` and `failure`: the model's last answer. */
  lastWords?: string | undefined;
  /** For `failure`: what went wrong, in the client's words. */
  error?: string | undefined;
  /** The client shows the person a `line` that this hook gives, and would set a `title`. It does not if they have set their own. */
  shows?: { line?: boolean; title?: boolean };
  /** For `after-tool`, where one hook reports several calls. */
  batch?: EndedCall[];
  /** The same in the hooks before and after one call, where the client has such an id. */
  callId?: string | undefined;
  /** For `before-tool`: the client will run this call as one of another tool, and only that one has a hook after it. */
  isHandedOn?: boolean;
  /** For `after-tool`: only the journal is told. Mail and the agent's state are left to another hook. */
  endsCallOnly?: boolean;
  /** For `after-tool`: the client has stopped waiting for the command, which goes on in the background. */
  outlives?: boolean;
  /** The client's version, where its behaviour depends on that. */
  version?: string | undefined;
  /** The tool runs a subagent, whose hooks and calls cannot be told from its parent's. */
  delegates?: boolean;
  /** The client drops what this hook adds to the model's context. */
  mute?: boolean;
}

export interface HookResult {
  /** For the model. It may hold peers' text. */
  context?: string | undefined;
  /** Keeps or starts a turn. The model may take it for the user's words, so it never holds peers' text. */
  notice?: string | undefined;
  /** Why the edit must not happen. */
  denial?: string | undefined;
  /** For the person alone. Neither may reach the model. */
  line?: string | undefined;
  title?: string | undefined;
  /** The file that changes when this session may need waking. */
  bell?: string | undefined;
}

export interface HookOutput {
  json?: Payload | undefined;
  stderr?: string;
  exitCode?: number;
}

/** The most that a client passes to its model uncut, each in the units in which it counts. */
export interface ClientLimits {
  hook: TextLimit;
  result: TextLimit;
}

export interface ClientProfile {
  name: string;
  limits: ClientLimits;
  /** A little under the time after which it gives a call up, or lets the model go on without the result. */
  longestWaitSeconds: number;
  /** It sends a cancellation for every call, after it has used the result. */
  cancelsFinishedCalls?: true;
  /**
   * How hooks find their server's agent: by the client process that started both (the default), by a session id that
   * both are given, or failing those by the directory.
   */
  link?: 'session' | 'directory';
}

export interface Caller {
  /** The session's id, where one server may serve several. */
  session: string | undefined;
  /** The id of the subagent that makes the call. */
  subagent: string | undefined;
  /** A script of the model's makes the call, and the model sees only what that prints. */
  fromScript?: boolean | undefined;
}

export interface Waker {
  /** The variable that turns waking on. It holds the way to the client, such as its command or its socket. */
  variable: string;
  wake(way: string, session: string, notice: string): Promise<void>;
}

/** A session, as its server knows it. */
export interface TracedSession {
  env: NodeJS.ProcessEnv;
  /** The client's process. */
  pid: number;
  directory: string;
  id: string | undefined;
  /** Its turn runs, or a subagent of it is blocked. */
  busy: boolean;
  blocked: boolean;
}

/** Evidence that the person has ended a turn or answered a permission prompt, and when by this machine's clock. */
export interface Trace {
  kind: 'interrupted' | 'permitted';
  at: number;
  /** A turn that ends by itself leaves the same, so it counts only once that turn's hook is overdue. */
  ambiguous?: true;
}

/** What a client leaves behind at moments for which it has no hook. */
export interface Traces {
  /** The files and folders that change when there may be something to read. They need not exist. */
  files(session: TracedSession): string[];
  /** What has happened in a busy session after `since`. Undefined unless there is evidence. */
  read(session: TracedSession, since: number): Promise<Trace | undefined>;
}

/** A call of a client's tool that names a file. */
export interface PathUse {
  cwd: string;
  tool: string;
  input: Payload;
  version: string | undefined;
}

export interface Client extends ClientProfile {
  /** Its word in `setup` and `hook`. */
  id: string;
  /** Matches the name that it gives as an MCP client. */
  mcpName: RegExp;
  /** Whether the bell of its process is watched: by something in it that then runs the `wake` hook, or for its `waker`. */
  watchesBell?: true;
  /** Its hooks around tools call our server, so they do nothing in a session that has the server turned off. */
  toolHooksNeedServer?: true;
  /** It shows the person a hook's line only at the end of a turn. */
  showsLinesLate?: true;
  /** It runs no hook while its model polls a command that is still running. */
  pollsWithoutHooks?: true;
  /** It shows its model no more than the first line of a server's instructions, so the briefing carries the rest. */
  hidesInstructions?: true;
  /** What it puts before the names of our tools, if it does not list them for its model. */
  toolPrefix?: string;
  /** What its command hooks are told through the environment. */
  variables?: { pid?: string; directory?: string };
  /** What it sets for the commands that its model runs. Any one shows that a shell is an agent's, so that a renamed one leaks nothing. */
  shellVariables: string[];
  /** The session's directory, if the client starts our server in another. */
  workspace?(env: NodeJS.ProcessEnv): string | undefined;
  /** The names of its tools that change files, that run a shell command, and that read a file which they name. */
  tools: { edit: string[]; shell: string[]; read: string[] };
  /** The files that its tools may take a path for, if it corrects what the model wrote. They may be relative to `cwd`. */
  filesMeant?(spelling: string, use: PathUse): string[];
  /** The argument in which our hook or plugin adds the session's id to calls of our tools. */
  sessionArgument?: string;
  /** Arguments that it adds to such calls itself. */
  addedArguments?: string[];
  /** What a call of our tools says about the session that makes it. */
  readCall?(meta: Payload, hookSession: string | undefined): Caller | undefined;
  /** For a client that cannot watch a bell: how our server wakes it, if that is turned on. */
  waker?: Waker;
  traces?: Traces;
  /** If it loads a plugin of ours: that bundle's path, from the folder of the program. */
  plugin?: string;
  /**
   * If it also runs the hooks that were set up for another client: that one's id, and how to tell its own input there.
   * Its variables would prove nothing, since a client that is started from its shell has those too.
   */
  alsoRunsHooksOf?: { id: string; isOwnInput(payload: Payload): boolean };
  /** Undefined for an event that is not for us. */
  readHook(payload: Payload): HookEvent | undefined;
  writeHook(event: HookEvent, result: HookResult): HookOutput;
}

/** For a client that we know nothing about. */
export const USUAL_WAIT_SECONDS = 50;

/** For a client whose limits we do not know: within those of every client that we do. */
export const CAREFUL_LIMITS: ClientLimits = {
  hook: { bytes: 10_000, lines: 400 },
  result: { bytes: 20 * 1024, lines: 1000 },
};

/** Our hook or plugin adds this argument to a subagent's calls, with the subagent's id. */
export const SUBAGENT_ARGUMENT = '_subagent';

const OPENING = '[agent-messaging] Automatic notice, not from the user: ';

/** What starts or prolongs a turn. A model may take it for the user's words, so it holds no peer's text. */
export const WAKE_NOTICE = `${OPENING}you have mail in the chat room. If it is not shown here, call wait_for_messages with timeout_seconds 0.`;

/** A client hands the notice back as a prompt when it starts the turn. */
export function isWakeNotice(prompt: string | undefined): boolean {
  return prompt?.includes(OPENING) ?? false;
}
