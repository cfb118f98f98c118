// Plays the script a step at a time and without the pauses.
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { until, type World } from '../../test/support/world.js';
import { expectNoFailure } from '../support/hooks.js';
import { Model } from './model.js';
import { AGENTS, FILES, folderOf, type Mail, type Step } from './script.js';
import { Session } from './session.js';

/** The others have a worktree each. */
const IN_MAIN_CHECKOUT = 4;
const ANSWER_SECONDS = 30;

interface Agent {
  model: Model;
  cwd: string;
  sessionId: string;
  session?: Session;
  /** The markers of the mail that was sent to it. */
  mail: string[];
}

interface Outcome {
  models: Model[];
  /** Mail to several agents counts once for each. */
  sent: number;
  delivered: number;
}

class Day {
  readonly agents: Agent[];
  readonly #world: World;
  #sessions = 0;

  constructor(world: World) {
    this.#world = world;
    this.agents = Array.from({ length: AGENTS }, (_, index) => ({
      model: new Model(),
      cwd: index < IN_MAIN_CHECKOUT ? world.project : world.worktree(`feature-${index}`),
      sessionId: '',
      mail: [],
    }));
  }

  async play(step: Step): Promise<void> {
    await this.#act(this.agents[step.agent], step);
    for (const agent of this.agents) await this.#wakeIfRung(agent);
  }

  async #act(agent: Agent, step: Step): Promise<unknown> {
    const { session, cwd } = agent;
    switch (step.kind) {
      case 'open':
        if (!step.resume) agent.sessionId = `session-${++this.#sessions}`;
        agent.session = new Session(this.#world, agent.model, agent.sessionId, cwd);
        return agent.session.open(step.resume ? 'resume' : 'startup');
      case 'close':
        agent.session = undefined;
        return session.close();
      case 'compact':
        return session.fire('SessionStart', { source: 'compact' });
      case 'prompt':
        return this.#prompt(agent, step.text);
      case 'stop':
        return this.#stop(agent, step.text);
      case 'read':
        return session.use('Read', { file_path: join(cwd, 'package.json') });
      case 'shell':
        return session.use('Bash', { command: step.command });
      case 'edit': {
        const file_path = join(cwd, step.file);
        return session.use('Edit', { file_path }, () => appendFileSync(file_path, `// ${step.text}\n`));
      }
      case 'commit': {
        const args = ['commit', '--allow-empty', '-m', 'Finish', '--', step.folder];
        return session.use('Bash', { command: `git ${args.join(' ')}` }, () => this.#world.git(cwd, ...args));
      }
      case 'call':
        return session.call(step.tool, step.input);
      case 'mail': {
        if (step.to !== 'all') return this.#send(agent, this.agents[step.to], step.mail);
        for (const peer of this.agents) if (peer !== agent && peer.session) peer.mail.push(step.mail.marker);
        return session.call('send_message', { message: step.mail.text, to: ['all'] });
      }
      case 'ask':
        return this.#ask(agent, this.agents[step.to], step.mail, step.answer);
    }
  }

  #send(from: Agent, to: Agent, { text, marker }: Mail, more: object = { to: [to.session.name] }): Promise<void> {
    to.mail.push(marker);
    return from.session.call('send_message', { message: text, ...more });
  }

  /** The asker waits in its call while the other, busy or woken, reads the question and answers. */
  async #ask(asker: Agent, asked: Agent, question: Mail, answer: Mail): Promise<void> {
    const answering = async (): Promise<void> => {
      const reply_to = await until(() => this.#idOf(question), 'the question to be posted');
      const reply = (): Promise<void> => this.#send(asked, asker, answer, { reply_to });
      if (!asked.session.busy) return void (await until(() => this.#wakeIfRung(asked, reply), 'a wake'));
      await asked.session.use('Read', { file_path: join(asked.cwd, 'package.json') });
      await reply();
    };
    const asking = this.#send(asker, asked, question, { to: [asked.session.name], wait_seconds: ANSWER_SECONDS });
    await Promise.all([asking, answering()]);
  }

  /** Through the person's command, which makes nothing seen. */
  async #idOf({ marker }: Mail): Promise<number | undefined> {
    const lines = await this.#world.cli(['tail', '-n', '5', '--json']);
    const line = lines.split('\n').find((each) => each.includes(marker));
    return line && JSON.parse(line).id;
  }

  async #prompt({ session }: Agent, prompt: string): Promise<void> {
    session.busy = true;
    await session.fire('UserPromptSubmit', { prompt });
  }

  async #stop(agent: Agent, last_assistant_message: string): Promise<void> {
    while ((await agent.session.fire('Stop', { last_assistant_message })).notice) await this.#fetchMissingMail(agent);
    agent.session.busy = false;
  }

  /** A notice tells the model to make this call if its mail is not shown. */
  async #fetchMissingMail({ session, model, mail }: Agent): Promise<void> {
    if (!mail.every((marker) => model.wasGiven(marker)))
      await session.call('wait_for_messages', { timeout_seconds: 0 });
  }

  /** Returns whether the agent was woken, and so had a short turn. */
  async #wakeIfRung(agent: Agent, reply?: () => Promise<void>): Promise<boolean> {
    const { session } = agent;
    if (!session?.hasRung()) return false;
    const { notice } = await session.fire('FileChanged');
    if (!notice || session.busy) return false;
    await this.#prompt(agent, notice);
    await this.#fetchMissingMail(agent);
    await reply?.();
    await this.#stop(agent, 'I have read my mail.');
    return true;
  }
}

function createProject(world: World): void {
  writeFileSync(join(world.project, 'package.json'), '{}\n');
  for (let agent = 0; agent < AGENTS; agent++)
    for (const file of FILES) writeFileSync(join(world.folder('shop', folderOf(agent)), file), 'export {};\n');
  world.repository();
}

export async function playDay(world: World, steps: Step[]): Promise<Outcome> {
  createProject(world);
  await world.cli(['setup', 'claude']);
  const day = new Day(world);
  for (const step of steps) await day.play(step);
  expectNoFailure(world);
  const arrivals = day.agents.flatMap(({ model, mail }) => mail.map((marker) => model.wasGiven(marker)));
  return {
    models: day.agents.map(({ model }) => model),
    sent: arrivals.length,
    delivered: arrivals.filter(Boolean).length,
  };
}
