// A temporary home and projects, with real server processes and the real command. Used by tests, demo and benchmark.

import { execFileSync, spawn } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client as Client2025 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as Transport2025 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { createDatabase } from './postgres.js';

export const PROGRAM = fileURLToPath(new URL('../../dist/index.js', import.meta.url));
/** Set by `npm run test:postgres`, which runs the same tests on that server. */
export const POSTGRES = process.env.TEST_POSTGRES;
export const ERAS = ['2026', '2025'];

export async function until(check, what = 'the condition', timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await check();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await new Promise((resume) => setTimeout(resume, 20));
  }
}

export function isAlive(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

/** An official MCP client of one protocol era, connected to a server process of its own or over HTTP. */
export class TestAgent {
  stderr = '';

  constructor(client, transport, era) {
    this.client = client;
    this.transport = transport;
    this.era = era;
    transport?.stderr?.on('data', (chunk) => {
      this.stderr += chunk;
    });
  }

  async raw(name, args, { meta, ...options } = {}) {
    const params = { name, arguments: args, _meta: meta };
    const result = await (this.era === '2025'
      ? this.client.callTool(params, undefined, options)
      : this.client.callTool(params, options));
    return { ...result, text: result.content.map((part) => part.text).join('') };
  }

  /** The text of a call that must succeed. */
  async call(name, args, options) {
    const { text, isError } = await this.raw(name, args, options);
    if (isError) throw new Error(`${name} was refused: ${text}`);
    return text;
  }

  /** The text of a call that must be refused. */
  async refused(name, args, options) {
    const { text, isError } = await this.raw(name, args, options);
    if (!isError) throw new Error(`${name} was not refused: ${text}`);
    return text;
  }

  /** Returns the message's id. */
  async send(message, args = {}) {
    return Number(/^Message sent: #(\d+)/m.exec(await this.call('send_message', { message, ...args }))[1]);
  }

  async join(options) {
    this.name = /^You are: (.+)/.exec(await this.call('get_agent_names', {}, options))[1];
    return this.name;
  }

  async kill(signal = 'SIGKILL') {
    process.kill(this.pid, signal);
    await until(() => !isAlive(this.pid), 'the server to end');
  }

  close() {
    return this.client.close();
  }
}

/** The SDK asks a throw-away process for its protocol first, unless the transport is a subclass of its own. */
class SingleProcessTransport extends StdioClientTransport {}

export class World {
  root = realpathSync(mkdtempSync(join(tmpdir(), 'agent-messaging-')));
  home = this.folder('home');
  store = join(this.home, '.agent-messaging');
  project = this.folder('shop');
  env = { PATH: process.env.PATH, HOME: this.home, USERPROFILE: this.home, TZ: 'Europe/Berlin' };
  #cleanups = [];

  constructor() {
    if (POSTGRES) this.usePostgres(POSTGRES);
  }

  /** Puts every process of this world on a new database of that server. */
  usePostgres(server) {
    this.env.AGENT_MESSAGING_URL = createDatabase(server);
  }

  folder(...path) {
    const folder = join(this.root, ...path);
    mkdirSync(folder, { recursive: true });
    return folder;
  }

  onEnd(cleanup) {
    this.#cleanups.push(cleanup);
  }

  /** A process that does nothing, to stand for one whose life matters. */
  idleProcess() {
    const child = spawn('sleep', ['600'], { stdio: 'ignore' });
    this.onEnd(() => child.kill());
    return child;
  }

  /** A server that has made no call yet, and so is no agent yet. With `probe`, a 2026 client starts two, as by default. */
  async server({
    era = '2026',
    probe = false,
    cwd = this.project,
    env = {},
    client: name = 'test-client',
    command = [process.execPath, PROGRAM],
  } = {}) {
    const options = { command: command[0], args: command.slice(1), cwd, env: { ...this.env, ...env }, stderr: 'pipe' };
    const info = { name, version: '1.0.0' };
    const agent =
      era === '2025'
        ? new TestAgent(new Client2025(info), new Transport2025(options), era)
        : new TestAgent(
            new Client(info, { versionNegotiation: { mode: 'auto' } }),
            new (probe ? StdioClientTransport : SingleProcessTransport)(options),
            era,
          );
    this.onEnd(() => agent.close());
    await agent.client.connect(agent.transport);
    agent.pid = agent.transport.pid;
    return agent;
  }

  async agent(options) {
    const agent = await this.server(options);
    await agent.join();
    return agent;
  }

  /** Starts the command. `output` grows while it runs, and `done` gives all of it with the exit code. */
  start(args, { cwd = this.project, env = {}, input = '', command = [process.execPath, PROGRAM], shell = false } = {}) {
    const child = spawn(command[0], [...command.slice(1), ...args], { cwd, env: { ...this.env, ...env }, shell });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (chunk) => {
        output[stream] += chunk;
      });
    }
    child.stdin.on('error', () => {});
    if (input !== null) child.stdin.end(input);
    const done = new Promise((resolve, reject) =>
      child.on('error', reject).on('close', (code) => resolve({ code, ...output })),
    );
    this.onEnd(() => child.kill('SIGKILL'));
    return { child, output, done };
  }

  run(args, options) {
    return this.start(args, options).done;
  }

  /** The standard output of a command that must succeed. */
  async cli(args, options) {
    const { code, stdout, stderr } = await this.run(args, options);
    if (code !== 0) throw new Error(`${args.join(' ') || 'The command'} exited with ${code}: ${stderr}`);
    return stdout;
  }

  /** All of a room's messages, as `--json` gives them. */
  async history(options, args = []) {
    const lines = await this.cli(['tail', '-n', '100000', '--json', ...args], options);
    return lines
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
  }

  git(cwd, ...args) {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid', '-c', 'init.defaultBranch=main'];
    return execFileSync('git', [...identity, ...args], { cwd, env: this.env, encoding: 'utf8', stdio: 'pipe' });
  }

  repository(cwd = this.project) {
    this.git(cwd, 'init');
    this.git(cwd, 'add', '.');
    this.git(cwd, 'commit', '--allow-empty', '-m', 'Start');
    return cwd;
  }

  worktree(branch, cwd = this.project) {
    const folder = join(this.root, branch);
    this.git(cwd, 'worktree', 'add', '-b', branch, folder);
    return folder;
  }

  async end() {
    await Promise.allSettled(this.#cleanups.map(async (cleanup) => cleanup()));
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
