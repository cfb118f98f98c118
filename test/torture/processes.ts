// A server and a hook command that can be killed and frozen. The client is raw JSON-RPC, to leave the CPU to them.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROGRAM } from '../support/world.js';
import type { Reader, Span } from './record.js';

export interface Launch {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export interface Result {
  text: string;
  isError: boolean;
}

interface Response {
  id?: number;
  result?: { content?: { text: string }[]; isError?: boolean };
  error?: { message: string };
}

/** A hook waits this long for the store, and then ends by itself, perhaps between its output and the record of it. */
const HOOK_PATIENCE_MS = 1000;
/** The shell turns into a `sleep` that is the server's parent, and so stands for the coding client's process. */
const HOST = 'exec 4<&0; "$0" "$1" <&4 3>&- 4<&- & echo $! >&3; exec sleep 3600 <&- >&- 2>&- 3>&- 4<&-';

const running = new Set<Victim>();

export function killAll(): void {
  for (const victim of running) victim.kill();
}

/** Undefined for a line that a kill cut short. */
function parse<Shape>(line: string): Shape | undefined {
  try {
    return JSON.parse(line);
  } catch {
    return undefined;
  }
}

/** `context` is what a hook put before the model. */
export function readHookOutput(output: string): { context: string; denied: boolean } {
  const json = parse<{ hookSpecificOutput?: { additionalContext?: string; permissionDecision?: string } }>(output);
  const { additionalContext = '', permissionDecision } = json?.hookSpecificOutput ?? {};
  return { context: additionalContext, denied: permissionDecision === 'deny' };
}

export abstract class Victim implements Reader {
  crashed = false;
  readonly freezes: Span[] = [];

  constructor() {
    running.add(this);
  }

  /** Whether there was a process to take it. */
  protected abstract signal(signal: NodeJS.Signals): boolean;

  kill(): boolean {
    const killed = running.delete(this) && this.signal('SIGKILL');
    this.crashed ||= killed;
    return killed;
  }

  async freeze(ms: number): Promise<boolean> {
    const span = { from: performance.now(), until: Infinity };
    if (!running.has(this) || !this.signal('SIGSTOP')) return false;
    this.freezes.push(span);
    await sleep(ms);
    if (running.has(this)) this.signal('SIGCONT');
    span.until = performance.now();
    return true;
  }
}

export class Server extends Victim {
  readonly host: ChildProcess;
  /** Settles when the server has ended and all that it wrote has been read. */
  readonly drained: Promise<unknown>;
  stderr = '';
  sparesHost = false;
  #pid = 0;
  #ended = false;
  #requests = 0;
  readonly #pending = new Map<number, (result: Result | undefined) => void>();

  constructor(launch: Launch) {
    super();
    const host = spawn('sh', ['-c', HOST, process.execPath, PROGRAM], {
      ...launch,
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
    });
    this.host = host;
    host.stdin.on('error', () => {});
    host.stderr.on('data', (chunk) => {
      this.stderr += chunk;
    });
    const lines = createInterface({ input: host.stdout }).on('line', (line) => this.#receive(line));
    this.drained = once(lines, 'close').then(() => {
      this.#ended = true;
      for (const settle of this.#pending.values()) settle(undefined);
    });
  }

  get inCall(): boolean {
    return this.#pending.size > 0;
  }

  async initialize(client: string): Promise<void> {
    const [pid] = await once(this.host.stdio[3] as Readable, 'data');
    this.#pid = Number(String(pid));
    const clientInfo = { name: client, version: '1.0.0' };
    await this.#request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
    this.#write({ method: 'notifications/initialized' });
  }

  /** Undefined if the server ended without a response. */
  call(name: string, args: object): Promise<Result | undefined> {
    return this.#request('tools/call', { name, arguments: args });
  }

  protected signal(signal: NodeJS.Signals): boolean {
    const reached = this.#pid > 0 && !this.#ended && process.kill(this.#pid, signal);
    if (signal === 'SIGKILL' && !this.sparesHost) this.host.kill(signal);
    return reached;
  }

  #write(message: object): void {
    this.host.stdin?.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  }

  async #request(method: string, params: object): Promise<Result | undefined> {
    if (this.#ended) return undefined;
    const id = ++this.#requests;
    this.#write({ id, method, params });
    return new Promise((settle) => this.#pending.set(id, settle));
  }

  #receive(line: string): void {
    const { id = 0, result, error } = parse<Response>(line) ?? {};
    const text = error?.message ?? result?.content?.map((part) => part.text).join('') ?? '';
    this.#pending.get(id)?.({ text, isError: error !== undefined || result?.isError === true });
    this.#pending.delete(id);
  }
}

export class Hook extends Victim {
  readonly done: Promise<{ code: number | null; context: string; denied: boolean }>;
  readonly #child: ChildProcess;

  constructor(launch: Launch, payload: object) {
    super();
    const started = performance.now();
    const child = spawn(process.execPath, [PROGRAM, 'hook', 'claude'], {
      ...launch,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    this.#child = child;
    child.stdin.on('error', () => {}).end(JSON.stringify(payload));
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (chunk) => {
      output += chunk;
    });
    this.done = once(child, 'close').then(([code]) => {
      running.delete(this);
      this.crashed = code === null || performance.now() - started >= HOOK_PATIENCE_MS;
      return { code, ...readHookOutput(output) };
    });
  }

  protected signal(signal: NodeJS.Signals): boolean {
    return this.#child.kill(signal);
  }
}
