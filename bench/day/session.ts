// Plays a session of Claude Code from the files that `setup` wrote, and records what its model is given.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { TestAgent, World } from '../../test/support/world.js';
import type { Model } from './model.js';

const SERVER = 'agent-messaging';
/** With `asyncRewake`, this exit code starts a turn with the hook's standard error. */
const REWAKE = 2;
/** Stands for the client. A server finds its session's hooks by its parent, so each needs a parent of its own. */
const CLIENT_PROCESS = [
  process.execPath,
  '-e',
  "child_process.spawnSync(process.argv[1], process.argv.slice(2), { stdio: 'inherit' })",
];

const SOURCES: Record<string, string> = {
  SessionStart: 'Hooks: briefings',
  UserPromptSubmit: 'Hooks: at a prompt',
  PreToolUse: 'Hooks: around tool calls',
  PostToolBatch: 'Hooks: around tool calls',
  Stop: 'Hooks: wakes and prevented stops',
  FileChanged: 'Hooks: wakes and prevented stops',
};

type Fields = Record<string, unknown>;
type Handler =
  { type: 'command'; command: string; asyncRewake?: boolean } | { type: 'mcp_tool'; tool: string; input: Fields };

interface Said {
  context: string;
  /** Wakes the agent, or keeps it from stopping. */
  notice: string;
  denial: string;
}

const readConfig = (file: string) => JSON.parse(readFileSync(file, 'utf8'));

/** Fills in a tool hook's placeholders, as text. */
function fill(template: unknown, payload: Fields): unknown {
  if (typeof template !== 'string')
    return Object.fromEntries(Object.entries(template).map(([key, inner]) => [key, fill(inner, payload)]));
  return template.replace(/\$\{([\w.]+)\}/g, (_, path: string) => {
    const value = path.split('.').reduce((outer, key) => outer?.[key], payload) ?? '';
    return typeof value === 'string' ? value : JSON.stringify(value);
  });
}

export class Session {
  name = '';
  busy = false;
  readonly #world: World;
  readonly #model: Model;
  readonly #id: string;
  readonly #cwd: string;
  readonly #hooks: Record<string, { matcher?: string; hooks: Handler[] }[]>;
  #server: TestAgent;
  #bells: string[] = [];
  #rung = '';

  constructor(world: World, model: Model, id: string, cwd: string) {
    this.#world = world;
    this.#model = model;
    this.#id = id;
    this.#cwd = cwd;
    this.#hooks = readConfig(join(world.home, '.claude', 'settings.json')).hooks;
  }

  async open(source: 'startup' | 'resume'): Promise<void> {
    const { command, args, env } = readConfig(join(this.#world.home, '.claude.json')).mcpServers[SERVER];
    this.#server = await this.#world.server({
      client: 'claude-code',
      command: [...CLIENT_PROCESS, command, ...args],
      cwd: this.#cwd,
      env,
    });
    await this.fire('SessionStart', { source });
    const { client } = this.#server;
    const { tools } = await client.listTools();
    this.#model.give('Instructions and tool list', client.getInstructions() + JSON.stringify(tools));
  }

  async close(): Promise<void> {
    await this.fire('SessionEnd', { reason: 'prompt_input_exit' });
    await this.#server.close();
  }

  async fire(event: string, fields: Fields = {}): Promise<Said> {
    const payload = { hook_event_name: event, session_id: this.#id, cwd: this.#cwd, ...fields };
    const handlers = (this.#hooks[event] ?? [])
      .filter(({ matcher }) => !matcher || new RegExp(`^(${matcher})$`).test(String(fields.tool_name)))
      .flatMap(({ hooks }) => hooks);
    const said: Said = { context: '', notice: '', denial: '' };
    for (const handler of handlers) {
      // `systemMessage` and the title are for the person, and never reach the model.
      const { hookSpecificOutput: own = {}, reason = '' } = await this.#run(handler, payload);
      said.context += own.additionalContext ?? '';
      said.denial += own.permissionDecisionReason ?? '';
      said.notice += reason;
      if (own.watchPaths) {
        this.#bells = own.watchPaths;
        this.hasRung();
      }
    }
    const text = said.context + said.notice + said.denial;
    if (text) this.#give(SOURCES[event] ?? `Hooks: ${event}`, text);
    return said;
  }

  /** One of the client's own tools. Its result is not ours, so it does not count. */
  async use(tool_name: string, tool_input: Fields, effect?: () => void): Promise<void> {
    const { denial } = await this.fire('PreToolUse', { tool_name, tool_input });
    if (denial) throw new Error(`The script has no step that should be denied, but ${tool_name} was: ${denial}`);
    effect?.();
    await this.fire('PostToolBatch');
  }

  /** One of our tools. Only a claim may be refused, since a peer can hold its resource. */
  async call(tool: string, input: object = {}): Promise<void> {
    await this.fire('PreToolUse', { tool_name: `mcp__${SERVER}__${tool}`, tool_input: input });
    const { text, isError } = await this.#server.raw(tool, input);
    if (isError && tool !== 'claim') throw new Error(`${tool} was refused: ${text}`);
    this.#give(`Results of ${tool}`, text);
    await this.fire('PostToolBatch');
  }

  /** Whether a file that the client was asked to watch has changed since the last look. */
  hasRung(): boolean {
    const before = this.#rung;
    this.#rung = this.#bells.map((file) => statSync(file).mtimeMs).join();
    return this.#rung !== before;
  }

  #give(source: string, text: string): void {
    this.#model.give(source, text);
    this.name = /^(?:You are: |\[agent-messaging\] You are )(\S+)/.exec(text)?.[1] ?? this.name;
  }

  async #run(handler: Handler, payload: Fields) {
    if (handler.type === 'mcp_tool')
      return JSON.parse(await this.#server.call(handler.tool, fill(handler.input, payload)));
    const { code, stdout, stderr } = await this.#world.run([handler.command], {
      command: ['sh', '-c'],
      input: JSON.stringify(payload),
      cwd: this.#cwd,
      env: { CLAUDE_PID: String(this.#server.pid), CLAUDE_PROJECT_DIR: this.#cwd },
    });
    if (code === REWAKE && handler.asyncRewake) return { reason: stderr };
    if (code !== 0) throw new Error(`The ${payload.hook_event_name} hook exited with ${code}: ${stderr}`);
    return JSON.parse(stdout || '{}');
  }
}
