// One session, from its start to its kill.
import { setTimeout as sleep } from 'node:timers/promises';
import { KEPT_FILE } from './keeper.js';
import { Hook, type Launch, type Result, readHookOutput, Server, type Victim } from './processes.js';
import type { Random } from './random.js';
import { type Reader, type RunRecord, type Send, STORE_BUSY, type Tenure } from './record.js';

/** Each resource, and the things that it covers. */
const RESOURCES = Object.entries({
  'src/a.ts': ['src/a.ts'],
  'src/b.ts': ['src/b.ts'],
  'src/*.ts': ['src/a.ts', 'src/b.ts'],
  'task:one': ['task:one'],
  'task:two': ['task:two'],
  'port:3000': ['port:3000'],
});
const EDITED_FILES = ['src/a.ts', 'src/b.ts', KEPT_FILE, KEPT_FILE];
const MOST_EDIT_PAUSE_MS = 60;
const MESSAGE_LINE = /^#(\d+) \[.*$/gm;
const ANSWER = /^Answer:\n(?:\d{4}-.*\n)?#(\d+) .*$/m;
const FAIR_REFUSAL = /Nothing was claimed|is away, so the claim would lapse/;
/** Longer than PostgreSQL lets a transaction stand still. */
const LONG_FREEZE_MS = 9000;
/** Enough to collect a whole run's messages, and an end if they repeat for ever. */
const MOST_ROUNDS = 500;

let sessions = 0;
let usualHookMs = 400;

export class Session {
  readonly #number = ++sessions;
  readonly #record: RunRecord;
  readonly #random: Random;
  readonly #launch: Launch;
  readonly #server: Server;
  /** The questions that it has yet to answer. */
  readonly #questions: number[] = [];
  #name: string | undefined;
  #tenure: Tenure | undefined;
  #claims: Tenure[] = [];
  #hook: Hook | undefined;
  #hasStarted = false;
  #killedAt = Infinity;

  constructor(record: RunRecord, random: Random, launch: Launch, name: string | undefined) {
    this.#record = record;
    this.#random = random;
    this.#launch = launch;
    this.#server = new Server({ ...launch, env: { ...launch.env, AGENT_MESSAGING_NAME: name } });
  }

  /** Works for a while, and is killed during a call or just after one. */
  async live(): Promise<void> {
    const random = this.#random;
    const hooked = random.oneIn(2);
    const steps = random.oneIn(8) ? 0 : random.below(40);
    await this.#server.initialize(hooked ? 'claude-code' : 'torture');
    const join = (): Promise<unknown> => this.#call('get_agent_names', {});
    if (steps > 0) await join();
    const hooks = hooked && this.#name ? Promise.all([this.#runHooks(), this.#editThroughServer()]) : undefined;
    for (let step = 1; step < steps && this.#name; step++) {
      await Promise.all([this.#act(), random.oneIn(60) && this.#freeze(this.#server, random.below(6))]);
      if (random.oneIn(15)) await this.#hook?.done;
    }
    const last = this.#name ? this.#act() : join();
    await Promise.race([sleep(random.below(steps > 0 ? 10 : 80)), last]);
    if (this.#server.inCall) this.#record.counts.killsInCall++;
    // An agent whose start hook has run lasts as long as its client, so a hook can go on without the server.
    const hook = this.#hasStarted && random.oneIn(2) ? this.#hook : undefined;
    if (hook) this.#record.counts.killsUnderHook++;
    if (await this.#end(hook)) this.#record.counts.serverKills++;
    await Promise.all([last, hooks, this.#server.drained]);
  }

  /** Takes all that waits for an agent, undisturbed. */
  async collect(name: string): Promise<void> {
    await this.#server.initialize('torture');
    for (let more = true, round = 0; more && round < MOST_ROUNDS; round++) {
      const result = await this.#call('wait_for_messages', { timeout_seconds: 0 });
      more = result !== undefined && (result.isError || /^(#\d+ |Unseen messages)/m.test(result.text));
    }
    if (this.#name !== name) this.#fault(`asked for the free name ${name}`);
    await this.#end();
    await this.#server.drained;
  }

  /** `spared` is a hook that runs to its end before the client is killed. */
  async #end(spared?: Hook): Promise<boolean> {
    this.#killedAt = performance.now();
    if (this.#tenure) this.#tenure.until = this.#killedAt;
    this.#giveUpClaims();
    this.#server.sparesHost = spared !== undefined;
    const killed = this.#server.kill();
    if (spared) await spared.done;
    this.#hook?.kill();
    this.#server.host.kill('SIGKILL');
    return killed;
  }

  #fault(what: string): void {
    this.#record.faults.push(`unexpected: session ${this.#number} (${this.#name}) ${what}`);
  }

  async #freeze(victim: Victim, afterMs: number): Promise<void> {
    const ms = this.#random.oneIn(50) ? LONG_FREEZE_MS : this.#random.below(600);
    await sleep(afterMs);
    if (await victim.freeze(ms)) this.#record.counts.freezes++;
  }

  /** They run beside the session's calls, as they do when a model calls several tools at once. */
  async #runHooks(): Promise<void> {
    const random = this.#random.fork();
    const { cwd, env } = this.#launch;
    const launch = { cwd, env: { ...env, CLAUDE_PID: String(this.#server.host.pid) } };
    // A session is often too short for more than a hook or two, so some begin with an edit.
    for (let event = random.oneIn(3) ? 'PreToolUse' : 'SessionStart'; this.#killedAt === Infinity; ) {
      const started = performance.now();
      const file = event === 'PreToolUse' ? random.pick(EDITED_FILES) : undefined;
      const hook = new Hook(launch, this.#payload(event, file));
      this.#hook = hook;
      // A hook reaches its server, and so the store, only towards the end of its run.
      const strikeMs = (usualHookMs * (70 + random.below(40))) / 100;
      // A struck hook proves nothing about an edit, so fewer of those are struck.
      const fate = random.below(file ? 16 : 6);
      if (fate < 3) void sleep(strikeMs).then(() => hook.kill());
      if (fate === 3) void this.#freeze(hook, strikeMs);
      if (fate === 4) void this.#freeze(this.#server, strikeMs);
      const { code, context, denied } = await hook.done;
      if (event === 'SessionStart' && !hook.crashed) this.#hasStarted = true;
      if (file) this.#noteEdit(file, hook, started, denied, code === null);
      this.#record.counts.hooks++;
      if (code === null) this.#record.counts.hookKills++;
      else if (code !== 0) this.#fault(`had a hook exit with ${code}`);
      else if (fate > 4) usualHookMs = performance.now() - started;
      this.#read(hook, /You are (\S+) in this/.exec(context)?.[1], context);
      event =
        random.pick(['PreToolUse', 'PreToolUse', 'PostToolUse', 'PostToolUse', 'UserPromptSubmit', 'Stop']) ?? event;
    }
  }

  async #editThroughServer(): Promise<void> {
    const random = this.#random.fork();
    while (this.#killedAt === Infinity) {
      const started = performance.now();
      const file = random.pick(EDITED_FILES) ?? KEPT_FILE;
      const result = await this.#server.call('hook', { client: 'claude', ...this.#payload('PreToolUse', file) });
      this.#noteEdit(file, this.#server, started, readHookOutput(result?.text ?? '').denied, !result);
      if (result?.isError) this.#fault(`had a hook refused: ${result.text}`);
      await sleep(random.below(MOST_EDIT_PAUSE_MS));
    }
  }

  #payload(event: string, file: string | undefined): object {
    const fields = file ? { tool_name: 'Edit', tool_input: { file_path: file } } : { source: 'startup' };
    return { hook_event_name: event, session_id: `session-${this.#number}`, cwd: this.#launch.cwd, ...fields };
  }

  #noteEdit(file: string, reader: Reader, from: number, denied: boolean, killed: boolean): void {
    this.#record.edits.push({
      file,
      session: this.#number,
      by: reader === this.#server ? 'server' : 'command',
      reader,
      from,
      until: performance.now(),
      outcome: denied ? 'denied' : killed ? 'killed' : 'allowed',
    });
  }

  #read(reader: Reader, name: string | undefined, text: string): void {
    if (name === undefined) return;
    const at = performance.now();
    if (this.#name === undefined) {
      this.#name = name;
      this.#tenure = { what: name, session: this.#number, from: at, until: this.#killedAt };
      this.#record.names.push(this.#tenure);
    }
    if (name !== this.#name) this.#fault(`was called ${name}`);
    const answer = ANSWER.exec(text)?.[1];
    if (answer) this.#record.answers.push({ name, id: Number(answer) });
    const lines = [...text.replace(ANSWER, '').matchAll(MESSAGE_LINE)];
    if (lines.length > 0)
      this.#record.deliveries.push({ name, session: this.#number, reader, at, ids: lines.map(([, id]) => Number(id)) });
    for (const [line, id] of lines) if (line.endsWith('?')) this.#questions.push(Number(id));
  }

  async #call(tool: string, args: object): Promise<Result | undefined> {
    const result = await this.#server.call(tool, args);
    this.#record.counts.calls++;
    if (!result) {
      if (this.#killedAt === Infinity) this.#fault(`lost its server: ${this.#server.stderr}`);
      return undefined;
    }
    this.#read(this.#server, /^You are: (\S+)$/m.exec(result.text)?.[1], result.text);
    if (result.isError && STORE_BUSY.test(result.text)) this.#record.counts.storeBusy++;
    else if (result.isError && !FAIR_REFUSAL.test(result.text)) this.#fault(`was refused ${tool}: ${result.text}`);
    return result;
  }

  #act(): Promise<unknown> {
    const random = this.#random;
    const to = random.pick(this.#record.knownNames().filter((name) => name !== this.#name));
    const question = random.oneIn(2) ? this.#questions.pop() : undefined;
    const send = (argsFor: (tag: string) => object) => this.#post('send_message', argsFor);
    if (question !== undefined) return send((message) => ({ message, reply_to: question }));
    const roll = random.below(20);
    if (roll < 1 && to) return send((tag) => ({ message: `${tag} @${to}` }));
    if (roll < 6) return send((message) => ({ message, to }));
    if (roll < 8) return send((message) => ({ message }));
    if (roll < 10) return send((tag) => ({ message: `${tag}?`, to, wait_seconds: 0.2 }));
    if (roll < 12) return this.#wait(random.oneIn(2) ? 0 : 0.1);
    if (roll < 17) return this.#claim();
    const handsOver = this.#claims.length > 0 && random.oneIn(3);
    const heir = this.#record.names.findLast(({ until, what }) => until === Infinity && what !== this.#name)?.what;
    this.#giveUpClaims();
    return handsOver && heir ? this.#post('release', (note) => ({ to: heir, note })) : this.#call('release', {});
  }

  async #wait(timeout_seconds: number): Promise<void> {
    const until = performance.now();
    const result = await this.#call('wait_for_messages', { timeout_seconds });
    if (this.#tenure && result && !result.isError && !/^Unseen messages/m.test(result.text))
      this.#record.caughtUp.push({ ...this.#tenure, until });
  }

  /** Calls a tool that stores one message, which is known by a tag in its text. */
  async #post(tool: string, argsFor: (tag: string) => object): Promise<void> {
    const send: Send = {
      tag: `tag-${this.#record.sends.length}`,
      sender: this.#name ?? '',
      span: { from: performance.now(), until: Infinity },
      outcome: 'unknown',
    };
    this.#record.sends.push(send);
    const result = await this.#call(tool, argsFor(send.tag));
    if (!result) return;
    const id = /^Message sent: #(\d+)/m.exec(result.text)?.[1];
    send.span.until = performance.now();
    if (id) send.outcome = Number(id);
    else if (!result.text.includes('unknown whether')) send.outcome = 'refused';
  }

  async #claim(): Promise<void> {
    const [resource, covered = []] = this.#random.pick(RESOURCES) ?? [];
    const result = await this.#call('claim', { resources: [resource], wait_seconds: this.#random.oneIn(4) ? 0.1 : 0 });
    if (!result || result.isError) return;
    const span = { session: this.#number, from: performance.now(), until: this.#killedAt };
    const tenures = covered.map((what) => ({ what, ...span }));
    this.#claims.push(...tenures);
    this.#record.claims.push(...tenures);
  }

  #giveUpClaims(): void {
    for (const claim of this.#claims) claim.until = performance.now();
    this.#claims = [];
  }
}
