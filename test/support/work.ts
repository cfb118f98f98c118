// Agents that edit files and run commands for real, with the hooks that a client would run around each.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { PROGRAM } from './world.js';

const refusalIn = ({ json }) => json.hookSpecificOutput?.permissionDecisionReason;

export function shell(world, command, cwd = world.project) {
  const preamble = `agent-messaging() { '${process.execPath}' '${PROGRAM}' "$@"; }; git() { command git -c user.name=test -c user.email=test@example.invalid "$@"; }`;
  return spawnSync('bash', ['-c', `${preamble}\n${command}`], { cwd, env: world.env, encoding: 'utf8' });
}

export const textOf = (world, name) => readFileSync(resolve(world.project, name), 'utf8');

/** The `restore` command that a notice offers, with all that stands before the word. */
export function offerIn(notice) {
  const offer = /: ((?:\w+=\S+ )?(?:agent-messaging|node \S+) restore .*)/.exec(notice)?.[1];
  if (!offer) throw new Error(`No command is offered in: ${JSON.stringify(notice)}`);
  return offer;
}

/** Runs the offered command exactly as printed, from another folder. */
export const follow = (world, notice) => shell(world, offerIn(notice), world.root);

/** The way in which models edit. */
export const replacing = (file, old, text) => `python3 - <<'EOF'
path = ${JSON.stringify(file)}
text = open(path).read()
assert text.count(${JSON.stringify(old)}) == 1
open(path, "w").write(text.replace(${JSON.stringify(old)}, ${JSON.stringify(text)}))
EOF`;

let scripts = 0;

/** A command whose effect no parser can see. */
export function opaque(world, text) {
  const file = `${world.root}/script-${++scripts}`;
  writeFileSync(file, `git() { command git -c user.name=test -c user.email=test@example.invalid "$@"; }\n${text}`);
  return `bash ${file}`;
}

const FRESH_VIEW =
  /^(\| \d+ [-+]|Not shown: |.* holds uncommitted work(, probably)? of [^:]*$|(\w+|The user|Someone, probably [\w ]+,) has ((changed|deleted|committed) ((?!your work|, which|\. ).)*\.( These lines are.*)?|(switched this checkout|moved the branch) .*)$)/;

/** Most tests are about what else an agent is told when others touch its files. One that wants these notices sets `hearsFreshView`. */
function withoutFreshView(text) {
  const lines = text.split('\n').filter((line) => !FRESH_VIEW.test(line));
  return lines.length > 2 ? lines.join('\n') : '';
}

function actionsOf(world, session, fields) {
  async function news() {
    const { context } = await session.hook('PostToolBatch', fields);
    return session.hearsFreshView ? context : withoutFreshView(context);
  }
  async function around(tool_name, tool_input, act) {
    const before = await session.hook('PreToolUse', { tool_name, tool_input, ...fields });
    if (refusalIn(before)) return { denial: refusalIn(before) };
    await act();
    return { told: before.context + (await news()) };
  }
  /** The command's call is open while `act` runs. */
  const during = (command, act) => around('Bash', { command }, act);
  const run = (command) => during(command, () => shell(world, command, session.cwd));
  return {
    around,
    during,
    run,
    news,
    edit: (file_path, content) =>
      around('Write', { file_path }, () => {
        const file = resolve(session.cwd, file_path);
        mkdirSync(dirname(file), { recursive: true });
        writeFileSync(file, content);
      }),
    replace: (file, old, text) => run(replacing(file, old, text)),
    script: (text) => run(opaque(world, text)),
  };
}

/** A Claude Code session. Each action gives `denial` if it was stopped, and else `told`: all that the hooks said around it. */
export async function worker(sim, options = {}) {
  const session = await sim.startSession('claude', options);
  const hook = session.hook.bind(session);
  return Object.assign(session, actionsOf(sim.world, session, {}), {
    /** All the lines that its hooks have shown to the person. */
    shown: session.started.json.systemMessage ?? '',
    async hook(...event) {
      const result = await hook(...event);
      session.shown += `\n${result.json.systemMessage ?? ''}`;
      return result;
    },
    subagent: (agent_id) => actionsOf(sim.world, session, { agent_id }),
  });
}

/** Hans and Friedrich in one checkout, where Hans has changed a.ts and made new.ts. */
export async function sharedCheckout(sim) {
  const { world } = sim;
  for (const name of ['a.ts', 'b.ts']) writeFileSync(`${world.project}/${name}`, 'committed\n');
  writeFileSync(`${world.project}/.gitignore`, '*.log\n');
  world.repository();
  const [hans, friedrich] = [await worker(sim), await worker(sim)];
  await hans.edit('a.ts', 'by Hans\n');
  await hans.edit('new.ts', 'new by Hans\n');
  return { hans, friedrich };
}

export function writeConfig(world, settings) {
  mkdirSync(world.store, { recursive: true, mode: 0o700 });
  writeFileSync(`${world.store}/config.json`, JSON.stringify(settings));
}
