// One seeded history: three agents, two subagents and the person make overlapping calls on real files with real git.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Shelf } from '../../src/core/guard/shelf.js';
import { Journal } from '../../src/journal/journal.js';
import { digestOf } from '../../src/journal/versions.js';
import { allWork, weaveOf } from '../../src/journal/work.js';
import { Simulation } from '../support/simulation.js';
import { isAlive, until, World } from '../support/world.js';
import { Random } from '../torture/random.js';
import { Truth, tokenOf, tokensIn } from './truth.js';

const FILES = ['a.txt', 'b.txt', 'c.txt'];
const NAMES = ['Hans', 'Friedrich', 'Karl'];
const STEPS = 30;

class History {
  log = [];
  /** The versions that some hook could see, and by agent, the numbers of the losses that it was told of. */
  visible = new Set();
  told = new Map(NAMES.map((name) => [name, []]));
  /** Tokens that the journal has at some time given to another than their author, as only probable or in a mixed stretch. */
  misread = new Set();
  /** The offered commands that agents are about to run, and what came of those that they ran. */
  offers = [];
  restores = [];
  /** What stashes have taken. */
  hidden = [];
  killed = new Set();
  #count = 0;
  #lookedAt;

  constructor(world, seed) {
    Object.assign(this, {
      world,
      top: world.project,
      random: new Random(seed),
      sim: new Simulation(world, { clock: Date.now }),
    });
  }

  line() {
    const id = ++this.#count;
    return `t${id} u${id} v${id}\n`;
  }

  git(...args) {
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
    return spawnSync('git', [...identity, ...args], { cwd: this.top, env: this.world.env }).status === 0;
  }

  write = (name, text) => writeFileSync(join(this.top, name), text);

  async start() {
    for (const name of FILES) this.write(name, Array.from({ length: 6 }, () => this.line()).join(''));
    this.world.repository();
    this.truth = new Truth(this.top);
    this.sessions = new Map();
    for (const name of NAMES) await this.launch(name);
    this.journal = await Journal.open(this.world.store, this.top);
    this.#lookedAt = this.journal.tables.fact('lookedAt');
    this.actors = [
      ...NAMES.map((name) => ({ name })),
      { name: 'Hans', subagent: 'one' },
      { name: 'Hans', subagent: 'two' },
    ];
  }

  async launch(name) {
    this.sessions.set(name, await this.sim.startSession('claude', { env: { AGENT_MESSAGING_NAME: name } }));
  }

  /** `sees` are the files that this hook must have looked at. */
  async hook({ name, subagent }, event, fields, sees) {
    const result = await this.sessions.get(name).hook(event, { agent_id: subagent, ...fields });
    const lookedAt = this.journal.tables.fact('lookedAt');
    for (const text of this.truth.looked(lookedAt === this.#lookedAt ? sees : undefined)) this.visible.add(text);
    this.#lookedAt = lookedAt;
    this.checkAuthors();
    for (const notice of result.context.split('\n')) {
      const number = Number(/restore --loss (\d+)/.exec(notice)?.[1]);
      if (!number) continue;
      this.log.push(`  ${name} is told: ${notice.replace(/AGENT_MESSAGING_HOME.*restore/, 'restore')}`);
      if (notice.includes('Your uncommitted work')) this.told.get(name).push(number);
      if (this.random.oneIn(2)) this.offers.push({ name, number });
    }
    return result;
  }

  checkAuthors() {
    const { tables } = this.journal;
    for (const path of new Set(allWork(tables).map((one) => one.path)))
      for (const { text, addedBy, removedBy } of weaveOf(tables, path)) {
        const token = tokenOf(text);
        const [mark, author] = addedBy
          ? [addedBy, this.truth.authors.get(token)]
          : [removedBy, this.truth.deleters.get(token)];
        if (!token || !mark || mark.by === author || (addedBy && this.truth.isInHead(token)) || (!addedBy && !author))
          continue;
        if (!addedBy && tokensIn(this.truth.files.get(path)).includes(token)) continue;
        assert(
          !mark.sure || this.truth.mixed.has(token),
          `${token} is surely ${mark.by}'s in the journal, and was ${author}'s`,
        );
        this.misread.add(token);
      }
  }

  /** An insertion, an edit in place or a deletion, planned now and applied to the file as it is by then. */
  planEdit() {
    const name = this.random.pick([...FILES, 'new.txt']);
    const lines = () => this.truth.files.get(name)?.match(/.*\n/g) ?? [];
    const [target, kind, fresh] = [
      this.random.pick(lines()),
      this.random.pick(['add', 'add', 'add', 'change', 'delete']),
      this.line(),
    ];
    const written = kind === 'change' && target ? target.replace(/t\d+/, tokenOf(fresh)) : fresh;
    const isDeletion = kind === 'delete' && target !== undefined;
    const apply = () => {
      const now = lines();
      const at = now.findIndex((line) => tokenOf(line) === tokenOf(target ?? ''));
      if (at < 0) now.push(...(isDeletion ? [] : [fresh]));
      else now.splice(at, kind === 'add' ? 0 : 1, ...(kind === 'delete' ? [] : [written]));
      this.write(name, now.join(''));
      return { inPlace: kind === 'change' };
    };
    return {
      name,
      apply,
      old: target ?? '',
      text: isDeletion ? '' : `${written} ${fresh}`,
      about: `${kind} ${tokenOf(target ?? '')} ${tokenOf(fresh)} in ${name}`,
    };
  }

  reset = () => void (this.git('reset', '--hard', '-q') && this.git('clean', '-fdq'));

  /** A call: its tool and input, and what it does between its two hooks. */
  plan({ name }) {
    const opaque = (about, ...acts) => ({
      about,
      tool: 'Bash',
      input: { command: `./${about}.sh` },
      acts,
      isOpaque: true,
    });
    const kind = this.random.pick([
      'script',
      'script',
      'script',
      'edit',
      'edit',
      'refused',
      'test',
      'format',
      'generate',
      'commit',
      'stash',
      'reset',
    ]);
    if (kind === 'test')
      return {
        ...opaque(
          kind,
          () => {},
          () => {},
          () => {},
        ),
        isLong: true,
      };
    if (kind === 'reset') return opaque(kind, this.reset);
    if (kind === 'generate')
      return opaque(kind, () => this.write(`${name}.txt`, (this.truth.files.get(`${name}.txt`) ?? '') + this.line()));
    if (kind === 'format')
      return opaque(kind, () => {
        const end = this.random.pick([';', ',']);
        for (const [file, text] of this.truth.files)
          this.write(
            file,
            text.replace(/^ *(.*?)[;,]?$/gm, (_, line) => line && `  ${line}${end}`),
          );
      });
    if (kind === 'commit')
      return opaque(
        kind,
        () => void (this.git('add', '-A') && this.git('commit', '-qm', 'Change') && this.truth.committed()),
      );
    if (kind === 'stash') {
      const call = opaque(
        kind,
        () => {
          call.hasStash =
            !this.isStashed && this.git('stash', '-uq') && this.git('rev-parse', '-q', '--verify', 'refs/stash');
          this.isStashed ||= call.hasStash;
        },
        () => {
          if (!call.hasStash) return undefined;
          // Git would refuse or leave conflict markers over later changes, so the script gives its stash up then.
          const isClean =
            JSON.stringify([...this.truth.files].sort()) === JSON.stringify([...call.base].sort()) &&
            this.truth.head === call.base;
          this.git('stash', isClean ? 'pop' : 'drop', '-q');
          this.isStashed = false;
          if (isClean) this.truth.removals = this.truth.removals.filter((one) => !call.caused.includes(one));
          if (isClean) for (const one of call.caused) one.isBack = true;
          this.hidden.push(...call.caused);
          return { bringsBack: true };
        },
      );
      return call;
    }
    const { name: file, apply, old, text, about } = this.planEdit();
    if (kind === 'script') {
      const command = `python3 - <<'EOF'\np = '${file}'\ns = open(p).read()\nopen(p, 'w').write(s.replace(${JSON.stringify(old)}, ${JSON.stringify(text)}))\nEOF`;
      return { about: `script: ${about}`, tool: 'Bash', input: { command }, acts: [apply] };
    }
    const input = { file_path: join(this.top, file), old_string: old, new_string: text };
    return { about: `${kind}: ${about}`, tool: 'Edit', input, file, acts: [kind === 'edit' ? apply : () => {}] };
  }

  /** No hook can tell who did it, if it was done by a script or the person while another such script ran. */
  isUnclear(call) {
    return this.actors.some(
      (other) =>
        other.call &&
        other.call !== call &&
        other.call.tool === 'Bash' &&
        (!call || (call.isOpaque && !other.call.isLong)),
    );
  }

  async advance(actor) {
    const { call } = actor;
    const who = `${actor.name}${actor.subagent ? `/${actor.subagent}` : ''}`;
    if (!call) {
      const planned = Object.assign(this.plan(actor), { id: `call-${++this.#count}` });
      const { tool: tool_name, input: tool_input, id: tool_use_id, file } = planned;
      this.log.push(`${who} begins ${planned.about}`);
      const { json } = await this.hook(
        actor,
        'PreToolUse',
        { tool_name, tool_input, tool_use_id },
        file ? [file] : undefined,
      );
      if (json.hookSpecificOutput?.permissionDecision === 'deny') return;
      // A test run has lasted a minute by the time that anything else happens.
      if (planned.isLong)
        this.journal.tables.run('UPDATE calls SET startedAt = startedAt - 60000 WHERE id = $1', tool_use_id);
      actor.call = planned;
    } else if (call.acts.length > 0) {
      this.log.push(`${who} does ${call.about}`);
      const caused = this.truth.acted(actor.name, { hand: who, unclear: this.isUnclear(call), ...call.acts.shift()() });
      Object.assign(call, { caused: call.caused ?? caused, base: call.base ?? this.truth.head });
    } else {
      this.log.push(`${who} ends ${call.about}`);
      actor.call = undefined;
      await this.hook(
        actor,
        'PostToolUse',
        { tool_name: call.tool, tool_use_id: call.id },
        call.file ? [call.file] : undefined,
      );
    }
  }

  person() {
    const { apply, about } = this.random.oneIn(5) ? { apply: this.reset, about: 'reset' } : this.planEdit();
    this.log.push(`The person does ${about}`);
    this.truth.acted('Human', { unclear: this.isUnclear(undefined), ...apply() });
  }

  async kill(name) {
    if (this.actors.some((actor) => actor.name === name && actor.call?.hasStash)) return;
    this.log.push(`${name} is killed, and started again`);
    const { host } = this.sessions.get(name);
    host.kill('SIGKILL');
    await until(() => !isAlive(host.pid));
    for (const actor of this.actors.filter((one) => one.name === name)) actor.call = undefined;
    this.killed.add(name);
    await this.launch(name);
    await this.hook({ name }, 'UserPromptSubmit', { prompt: 'Go on' });
  }

  /** An agent runs the command that it was offered. */
  async follow({ name, number }) {
    const actor = { name, subagent: 'restoring' };
    const call = {
      tool_name: 'Bash',
      tool_input: { command: `agent-messaging restore --loss ${number}` },
      tool_use_id: 'restore',
    };
    this.log.push(`${name} restores loss ${number}`);
    await this.hook(actor, 'PreToolUse', call);
    const before = [...this.truth.files.values()].flatMap(tokensIn);
    const { takes, brings } = this.tokensOf(number);
    const outcomes = await (await Shelf.of(this.sim.context(), this.top)).mend({ loss: number }, []);
    this.truth.acted(name, { bringsBack: true });
    const after = [...this.truth.files.values()].flatMap(tokensIn);
    assert.deepEqual(
      before.filter((token) => !after.includes(token) && !takes.includes(token)),
      [],
      'restore removed lines',
    );
    assert.deepEqual(
      after.filter((token, at) => after.indexOf(token) !== at && before.indexOf(token) === before.lastIndexOf(token)),
      [],
      'restore doubled lines',
    );
    const restored = outcomes.filter(({ result }) => result === 'restored').map(({ path }) => path);
    assert.deepEqual(
      brings.filter(({ path, token }) => restored.includes(path) && !after.includes(token)),
      [],
      'restore left lines out',
    );
    this.restores.push(...outcomes.map(({ result }) => result));
    await this.hook(actor, 'PostToolUse', call);
  }

  tokensOf(number) {
    const patches = this.journal.tables
      .all('SELECT path, patch FROM removals WHERE loss = $1', number)
      .map(({ path, patch }) => {
        const [without, withWork] = ['without', 'with'].map((side) => tokensIn(JSON.parse(patch)[side].join('')));
        return {
          path,
          brings: withWork.filter((one) => !without.includes(one)),
          takes: without.filter((one) => !withWork.includes(one)),
        };
      });
    return {
      takes: patches.flatMap(({ takes }) => takes),
      brings: patches.flatMap(({ path, brings }) => brings.map((token) => ({ path, token }))),
    };
  }

  async play() {
    // In some histories nearly every call overlaps with others, and in some few do.
    const calm = this.random.pick([3, 6, 12]);
    for (let step = 0; step < STEPS; step++) {
      const busy = this.actors.filter(({ call }) => call);
      if (this.offers.length > 0) await this.follow(this.offers.shift());
      else if (this.random.oneIn(busy.length > 0 ? 2 * calm : 4)) this.person();
      else if (this.random.oneIn(80)) await this.kill(this.random.pick(NAMES));
      else await this.advance(this.random.pick(busy.length > 0 && !this.random.oneIn(calm) ? busy : this.actors));
    }
    for (const actor of this.actors) while (actor.call) await this.advance(actor);
    for (const name of NAMES) await this.hook({ name }, 'UserPromptSubmit', { prompt: 'Go on' });
  }

  /** Returns this history's share of the figures. */
  check() {
    const { truth } = this;
    const { tables } = this.journal;
    for (const text of this.visible) assert(tables.blob(digestOf(Buffer.from(text))), `there is no copy of:\n${text}`);
    const recorded = tables.all("SELECT * FROM losses WHERE fate <> 'committed'").map((loss) => {
      const { takes, brings } = this.tokensOf(loss.number);
      const isOpen = tables.get('SELECT 1 FROM removals WHERE loss = $1 AND isOpen = 1', loss.number) !== undefined;
      return { ...loss, isOpen, tokens: [...takes, ...brings.map(({ token }) => token)] };
    });
    const isClear = ({ token, unclear }) => !unclear && !truth.mixed.has(token) && !this.misread.has(token);
    const isReported = (removal) => (loss) =>
      loss.owner === removal.owner &&
      loss.tokens.includes(removal.token) &&
      (loss.fate === 'lost' || (loss.fate === 'rejected' && loss.owner === 'Human'));
    const losses = truth.removals.filter(({ owner, by, wasSeen }) => wasSeen && owner !== by);
    for (const loss of losses.filter(isClear))
      assert(recorded.some(isReported(loss)), `${loss.owner}'s loss of ${loss.token} to ${loss.by} was not reported`);
    const reported = recorded.filter(
      ({ fate, isOpen, owner, number }) => fate === 'lost' && (isOpen || this.told.get(owner)?.includes(number)),
    );
    let unfounded = 0;
    for (const { number, owner, tokens, isOpen } of reported) {
      const causes = [...truth.removals, ...this.hidden].filter(({ token }) => tokens.includes(token));
      // Hans's subagents are company for each other. An empty file has no line to go by.
      const isTrue = tokens.length === 0 || causes.some((one) => !one.isBack && (one.by !== owner || owner === 'Hans'));
      assert(
        isTrue || !causes.every(isClear) || tokens.some((token) => truth.mixed.has(token) || this.misread.has(token)),
        `loss ${number} of ${owner} (${tokens}) is none`,
      );
      if (!isTrue) unfounded++;
      const times = this.told.get(owner)?.filter((one) => one === number).length;
      if (owner !== 'Human')
        assert(
          times === 1 || (times === 0 && (!isOpen || this.killed.has(owner))),
          `${owner} was told of loss ${number} ${times} times`,
        );
    }
    const silent = losses.filter(
      ({ token }) => !recorded.some(({ fate, tokens }) => fate !== 'discarded' && tokens.includes(token)),
    );
    const changes = tables.all('SELECT sure FROM copies');
    return {
      changes: changes.length,
      probable: changes.filter(({ sure }) => !sure).length,
      writes: truth.writes.length,
      mixedWrites: truth.writes.filter(({ mixed }) => mixed).length,
      lostLines: losses.length,
      unclearLines: losses.filter((loss) => !isClear(loss)).length,
      silentLines: silent.length,
      reports: reported.length,
      unfoundedReports: unfounded,
      restores: this.restores.length,
      skippedRestores: this.restores.filter((result) => result === 'skipped').length,
    };
  }
}

/** Throws, with all that happened, if the journal got something wrong. */
export async function playHistory(seed) {
  const world = new World();
  const history = new History(world, String(seed));
  try {
    await history.start();
    await history.play();
    return history.check();
  } catch (cause) {
    throw new Error(`History ${seed}: ${cause.message}\n${history.log.join('\n')}`, { cause });
  } finally {
    history.journal?.close();
    await world.end();
  }
}
