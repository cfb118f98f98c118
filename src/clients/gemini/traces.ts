// Gemini CLI notes Esc in its transcript. Of a Yes it writes nothing, but a shell command that runs can be seen.

import { statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { namesIn, peek } from '../../base/files.js';
import type { Trace, TracedSession, Traces } from '../client.js';
import { lastMessages, objectOf, textOf } from '../common.js';

const CANCELLED = ['Request cancelled.', 'User cancelled the request.'];
/** Each shell command gets a temporary folder, whose name is in its command line. */
const SHELL_FOLDER = 'gemini-shell-';
const PS_TIMEOUT_MS = 2000;
const PS_BYTES = 16_000_000;
/** By now the command that a folder was made for has started. */
const LAUNCH_MS = 3000;

/** The way to the session's transcript, as far as it exists. */
function locate({ env, directory, id }: TracedSession): { way: string[]; transcript?: string | undefined } {
  const home = resolve(env.GEMINI_CLI_HOME || homedir(), '.gemini');
  const registry = join(home, 'projects.json');
  const projects = objectOf(objectOf(peek(registry))?.projects) ?? {};
  // On Windows the registry has its paths in lower case.
  const project = textOf(projects[directory] ?? projects[directory.toLowerCase()]);
  if (!project) return { way: [registry] };
  const chats = join(home, 'tmp', project, 'chats');
  const names = id ? namesIn(chats).filter((name) => name.endsWith(`-${id.slice(0, 8)}.jsonl`)) : [];
  // A resumed session may have several, and goes on in any of them.
  const files = names.map((name) => join(chats, name)).sort((a, b) => changedAt(a) - changedAt(b));
  return { way: [chats, ...files], transcript: files.at(-1) };
}

function changedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function cancellation(session: TracedSession, since: number): Trace | undefined {
  const last = lastMessages(locate(session).transcript).findLast(
    ({ type, content }) => type === 'user' || (type === 'info' && CANCELLED.includes(String(content))),
  );
  const at = Date.parse(String(last?.timestamp));
  return last?.type === 'info' && at > since ? { kind: 'interrupted', at } : undefined;
}

/** Empty where there is no `ps`. */
async function commandsStartedBy(pid: number): Promise<string[]> {
  const { execFile } = await import('node:child_process');
  const options = { timeout: PS_TIMEOUT_MS, maxBuffer: PS_BYTES };
  const listing = await new Promise<string>((done) => {
    execFile('/bin/ps', ['-A', '-ww', '-o', 'ppid=,args='], options, (_error, stdout) => done(stdout));
  });
  return listing.split('\n').filter((line) => Number.parseInt(line, 10) === pid);
}

/** The folders of other sessions' commands, so that `ps` does not run for them again. */
let foreign: string[] = [];

async function runningCommand({ pid }: TracedSession, since: number): Promise<Trace | undefined> {
  const folders = namesIn(tmpdir())
    .filter((name) => name.startsWith(SHELL_FOLDER))
    // Its time of change would also move when a command from before the prompt ends.
    .map((name) => ({ name, at: statSync(join(tmpdir(), name), { throwIfNoEntry: false })?.birthtimeMs ?? 0 }))
    .filter(({ at }) => at > since);
  if (folders.every(({ name }) => foreign.includes(name))) return undefined;
  const commands = await commandsStartedBy(pid);
  const own = folders.find(({ name }) => commands.some((command) => command.includes(name)));
  if (own) return { kind: 'permitted', at: own.at };
  foreign = folders.filter(({ at }) => Date.now() - at > LAUNCH_MS).map(({ name }) => name);
  return undefined;
}

export const geminiTraces: Traces = {
  files: (session) => [...locate(session).way, ...(session.busy ? [tmpdir()] : [])],
  read: async (session, since) =>
    cancellation(session, since) ?? (session.blocked ? runningCommand(session, since) : undefined),
};
