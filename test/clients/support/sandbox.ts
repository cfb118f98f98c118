// Where a real client runs. It inherits nothing: the developer's environment holds keys and sockets of real sessions.
import { spawn } from 'node:child_process';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { test as base } from '../../support/test.js';
import { until } from '../../support/world.js';

export const DUMMY_KEY = 'not-a-real-key';

class Sandbox {
  #cleanups = [];
  #outputs = [];

  constructor(world) {
    this.world = world;
    this.home = world.home;
    this.bin = world.folder('bin');
    this.env = {
      PATH: `${this.bin}:/usr/bin:/bin`,
      HOME: this.home,
      TMPDIR: world.folder('tmp'),
      XDG_RUNTIME_DIR: world.folder('run'),
      LANG: 'C.UTF-8',
      SHELL: '/bin/sh',
      TERM: 'xterm-256color',
      // For machines without network namespaces. Nothing can listen on port 0.
      HTTP_PROXY: 'http://127.0.0.1:0',
      HTTPS_PROXY: 'http://127.0.0.1:0',
      NO_PROXY: '127.0.0.1,localhost',
    };
    chmodSync(this.env.XDG_RUNTIME_DIR, 0o700);
    this.link('node', process.execPath);
  }

  /** Puts a program on the PATH, and returns its path there. */
  link(name, target) {
    if (!existsSync(target)) throw new Error(`${name} is not installed: there is no ${target}`);
    const path = join(this.bin, name);
    symlinkSync(target, path);
    return path;
  }

  /** Writes text, or anything else as JSON, to a file in the home. */
  write(path, content) {
    const file = join(this.home, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
  }

  read(path) {
    return readFileSync(join(this.home, path), 'utf8');
  }

  /** Runs our own `setup`. */
  setup(args, env = {}) {
    return this.world.cli(['setup', ...args], { env: { ...this.env, ...env } });
  }

  /** Starts a program with no terminal. `output` grows while it runs, and `done` gives all of it with the exit code. */
  start([command, ...args], { cwd = this.world.project, env = {}, stdin = 'ignore' } = {}) {
    const stdio = [stdin, 'pipe', 'pipe'];
    const child = spawn(command, args, { cwd, env: { ...this.env, ...env }, stdio, detached: true });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) {
      child[stream].setEncoding('utf8').on('data', (chunk) => {
        output[stream] += chunk;
      });
    }
    const done = new Promise((resolve, reject) =>
      child.on('error', reject).on('close', (code) => resolve({ code, ...output })),
    );
    this.showOnFailure(() => `${command}:\n${output.stdout}${output.stderr}`);
    this.onEnd(() => killGroup(child.pid));
    return { child, output, done };
  }

  showOnFailure(output) {
    this.#outputs.push(output);
  }

  /** What the clients have printed, to explain a failure. */
  describe() {
    return this.#outputs.map((output) => output()).join('\n');
  }

  /** Cleanups run one at a time, the last one first. */
  onEnd(cleanup) {
    this.#cleanups.unshift(cleanup);
  }

  async end() {
    for (const cleanup of this.#cleanups) await cleanup();
    // Servers and hooks outlive their clients for a moment, and write to the home that is about to be removed.
    await until(() => !hasStrayIn(this.world.root), "the clients' children to end");
  }
}

/** The test's own children, such as peers, do not count: the world ends them. */
function hasStrayIn(folder) {
  return (existsSync('/proc') ? readdirSync('/proc') : []).some((pid) => {
    try {
      if (!readlinkSync(`/proc/${pid}/cwd`).startsWith(folder)) return false;
      return !readFileSync(`/proc/${pid}/status`, 'utf8').includes(`\nPPid:\t${process.pid}\n`);
    } catch {
      return false;
    }
  });
}

export function killGroup(pid) {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // It has ended already.
  }
}

export const test = base.extend({
  sandbox: async ({ world }, use) => {
    const sandbox = new Sandbox(world);
    await use(sandbox);
    await sandbox.end();
  },
});
