// A working day of 8 agents, minute by minute. It is seeded, so every run plays the same one.
import { Random } from '../support/random.js';
import { WRITERS } from '../support/text.js';

export const AGENTS = 8;

const SEED = 1;
const minuteOf = (hours: number, minutes = 0): number => hours * 60 + minutes;
const MORNING = { start: minuteOf(9), end: minuteOf(12, 30) };
const AFTERNOON = { start: minuteOf(13, 30), end: minuteOf(17, 30) };
const CLOSED_OVER_LUNCH = 5;
/** One agent watches a long job, and posts a line about it every minute. */
const LONG_JOB = { agent: 0, start: minuteOf(14, 30), lines: 70 };

type Range = readonly [number, number];
const TURNS_IN_A_TASK: Range = [1, 4];
const TURN_MINUTES: Range = [2, 10];
/** One person prompts all the agents, so each waits for most of the day. */
const IDLE_MINUTES: Range = [5, 40];
const TOOL_CALLS_A_MINUTE = 2;
const PROGRESS_CHARACTERS: Range = [80, 200];

const CHANCE = {
  inAMinute: { progress: 0.15, mail: 0.05, question: 0.025, mailToAll: 0.005, roster: 0.02 },
  inATurn: { compaction: 0.08 },
  inATask: { restart: 0.15, commonFile: 0.2 },
};

/** Its text ends with `marker`, which occurs nowhere else. */
export interface Mail {
  text: string;
  marker: string;
}

export type Action =
  | { kind: 'open'; resume: boolean }
  | { kind: 'close' | 'compact' | 'read' }
  | { kind: 'prompt' | 'stop'; text: string }
  | { kind: 'edit'; file: string; text: string }
  | { kind: 'shell'; command: string }
  | { kind: 'commit'; folder: string }
  | { kind: 'call'; tool: string; input?: object }
  | { kind: 'mail'; to: number | 'all'; mail: Mail }
  | { kind: 'ask'; to: number; mail: Mail; answer: Mail };

export type Step = Action & { agent: number };

export const folderOf = (agent: number): string => `src/part-${agent}`;
export const FILES = ['index.ts', 'model.ts', 'routes.ts', 'view.ts', 'index.test.ts'];

const call = (tool: string, input?: object): Action => ({ kind: 'call', tool, input });

class Writer {
  readonly #random = new Random(SEED);
  readonly #steps: (Step & { minute: number })[] = [];
  #mails = 0;
  #tasks = 0;

  day(): Step[] {
    for (let agent = 0; agent < AGENTS; agent++) {
      const closes = agent >= AGENTS - CLOSED_OVER_LUNCH;
      this.#add(agent, MORNING.start, { kind: 'open', resume: false });
      // Everyone has a first prompt at once, and so a name, before any mail is sent.
      this.#briefTurn(agent, MORNING.start, 'get_agent_names');
      const lunch = this.#tasksBetween(agent, MORNING.start + 1 + 2 * agent, MORNING.end);
      if (closes) {
        this.#add(agent, lunch, { kind: 'close' });
        this.#add(agent, AFTERNOON.start, { kind: 'open', resume: true });
      }
      this.#briefTurn(agent, AFTERNOON.start + 1, 'read_messages');
      let start = AFTERNOON.start + 2 + 2 * agent;
      if (agent === LONG_JOB.agent) start = this.#longJob(this.#tasksBetween(agent, start, LONG_JOB.start));
      this.#tasksBetween(agent, start, AFTERNOON.end);
      // Mail that is still unseen would be missed by chance, not by a fault.
      this.#add(agent, AFTERNOON.end + 1, this.#say('prompt'), { kind: 'read' }, this.#say('stop'));
    }
    return this.#steps.toSorted((a, b) => a.minute - b.minute);
  }

  #add(agent: number, minute: number, ...actions: Action[]): void {
    this.#steps.push(...actions.map((action) => ({ ...action, agent, minute })));
  }

  #happens(chance: number): boolean {
    return this.#random.fraction() < chance;
  }

  #short(): string {
    return WRITERS.short(this.#random);
  }

  #say(kind: 'prompt' | 'stop'): Action {
    return { kind, text: WRITERS.prose(this.#random) };
  }

  #mail(): Mail {
    const marker = `(ref ${++this.#mails})`;
    return { text: `${WRITERS.prose(this.#random)} ${marker}`, marker };
  }

  #progress(): Action {
    const length = this.#random.between(...PROGRESS_CHARACTERS);
    let text = '';
    while (text.length < length) text += `${this.#short()} `;
    return call('send_message', { message: text.slice(0, length).trim() });
  }

  #briefTurn(agent: number, minute: number, tool: string): void {
    this.#add(agent, minute, this.#say('prompt'), call(tool), this.#say('stop'));
  }

  /** Returns `end`, by when the last task is done. */
  #tasksBetween(agent: number, start: number, end: number): number {
    let minute = start;
    while (minute + TURN_MINUTES[1] < end) minute = this.#task(agent, minute, end);
    return end;
  }

  /** Looks at the room and claims, which is more than an agent with hooks is asked for. Returns when the agent's next turn may start. */
  #task(agent: number, start: number, end: number): number {
    let minute = start;
    if (this.#happens(CHANCE.inATask.restart))
      this.#add(agent, minute, { kind: 'close' }, { kind: 'open', resume: false });
    for (let turn = 1, turns = this.#random.between(...TURNS_IN_A_TASK); ; turn++) {
      this.#add(agent, minute, this.#say('prompt'));
      if (turn === 1) this.#add(agent, minute, ...this.#takeUp(agent));
      const stop = minute + this.#random.between(...TURN_MINUTES);
      const compaction = this.#happens(CHANCE.inATurn.compaction) ? this.#random.between(minute, stop - 1) : undefined;
      for (; minute < stop; minute++) {
        this.#add(agent, minute, ...this.#work(agent));
        if (minute === compaction) this.#add(agent, minute, { kind: 'compact' });
      }
      const next = stop + this.#random.between(...IDLE_MINUTES);
      const isLast = turn === turns || next + TURN_MINUTES[1] >= end;
      if (isLast)
        this.#add(agent, stop, { kind: 'commit', folder: folderOf(agent) }, call('release'), this.#progress());
      this.#add(agent, stop, this.#say('stop'));
      if (isLast) return next;
      minute = next;
    }
  }

  #takeUp(agent: number): Action[] {
    const reason = this.#short();
    return [
      call('get_agent_names'),
      call('read_messages'),
      call('claim', { resources: [`task:job-${++this.#tasks}`, folderOf(agent)], reason }),
      ...(this.#happens(CHANCE.inATask.commonFile) ? [call('claim', { resources: ['package.json'], reason })] : []),
      call('heartbeat', { status: reason }),
      this.#progress(),
    ];
  }

  #toolCall(agent: number): Action {
    const kind = this.#random.fraction();
    if (kind < 0.45) return { kind: 'read' };
    if (kind < 0.7) return { kind: 'shell', command: this.#random.pick(['npm test', 'git status', 'git diff']) };
    return { kind: 'edit', file: `${folderOf(agent)}/${this.#random.pick(FILES)}`, text: this.#short() };
  }

  #work(agent: number): Action[] {
    const chance = CHANCE.inAMinute;
    const peer = (): number => (agent + this.#random.between(1, AGENTS - 1)) % AGENTS;
    const actions = Array.from({ length: TOOL_CALLS_A_MINUTE }, () => this.#toolCall(agent));
    if (this.#happens(chance.progress)) actions.push(this.#progress());
    if (this.#happens(chance.mail)) actions.push({ kind: 'mail', to: peer(), mail: this.#mail() });
    if (this.#happens(chance.mailToAll)) actions.push({ kind: 'mail', to: 'all', mail: this.#mail() });
    if (this.#happens(chance.question))
      actions.push({ kind: 'ask', to: peer(), mail: this.#mail(), answer: this.#mail() });
    if (this.#happens(chance.roster)) actions.push(call('get_agent_names'));
    return actions;
  }

  #longJob(start: number): number {
    const { agent, lines } = LONG_JOB;
    this.#add(agent, start, this.#say('prompt'));
    for (let line = 0; line < lines; line++)
      this.#add(agent, start + line, { kind: 'shell', command: 'tail -n 5 migration.log' }, this.#progress());
    this.#add(agent, start + lines, this.#say('stop'));
    return start + lines + this.#random.between(...IDLE_MINUTES);
  }
}

export const writeDay = (): Step[] => new Writer().day();
