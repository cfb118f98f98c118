// An interactive client in a tmux server of its own. The test plays the person.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { until } from '../../support/world.js';
import { killGroup } from './sandbox.js';

let terminals = 0;

export class Terminal {
  #server;
  #options;

  constructor(sandbox, command, { cwd = sandbox.world.project, env = {} } = {}) {
    this.#server = ['-u', '-f', '/dev/null', '-S', join(sandbox.env.XDG_RUNTIME_DIR, `tmux-${++terminals}`)];
    this.#options = { cwd, env: { ...sandbox.env, ...env }, encoding: 'utf8' };
    const keepLastScreen = ['start-server', ';', 'set-option', '-g', 'remain-on-exit', 'on', ';'];
    const session = ['new-session', '-d', '-x', '200', '-y', '50', '-P', '-F', '#{pane_pid}'];
    this.pid = Number(this.#tmux(...keepLastScreen, ...session, 'env', ...command));
    sandbox.showOnFailure(() => this.screen());
    sandbox.onEnd(() => {
      killGroup(this.pid);
      spawnSync('tmux', [...this.#server, 'kill-server'], this.#options);
    });
  }

  #tmux(...args) {
    return execFileSync('tmux', [...this.#server, ...args], this.#options);
  }

  screen() {
    return this.#tmux('capture-pane', '-p', '-J').trimEnd();
  }

  /** What the client has told the terminal to call its window. */
  title() {
    return this.#tmux('display-message', '-p', '#{pane_title}').trim();
  }

  /** Waits until the screen has this text or pattern. */
  async shows(wanted, timeoutMs = 45_000) {
    const deadline = Date.now() + timeoutMs;
    await until(
      async () => {
        const screen = this.screen();
        if (typeof wanted === 'string' ? screen.includes(wanted) : wanted.test(screen)) return true;
        if (Date.now() > deadline) throw new Error(`The terminal never showed ${wanted}:\n${screen}`);
        await pause(100);
      },
      wanted,
      Infinity,
    );
  }

  press(...keys) {
    this.#tmux('send-keys', ...keys);
  }

  /** Types a line and submits it. */
  async type(line) {
    this.press('-l', line);
    await this.shows(line);
    // Clients take an Enter that follows at once for part of a paste.
    await pause(500);
    this.press('Enter');
  }
}

const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
