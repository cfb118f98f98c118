import { expect } from 'vitest';
import { startSession } from '../support/session.js';
import { PROGRAM } from '../support/world.js';
import { installClaude } from './support/claude.js';
import { installCodex } from './support/codex.js';
import { Copilot } from './support/copilot.js';
import { Gemini } from './support/gemini.js';
import { OpenCode } from './support/opencode.js';
import { installPi } from './support/pi.js';
import { installQwen } from './support/qwen.js';
import { test } from './support/sandbox.js';
import { step } from './support/scenarios.js';

const command = 'agent-messaging who --json';

/** How each is installed, what lets it run commands without asking, and the reply that runs one. */
const CLIENTS = {
  'Claude Code': [installClaude, ['--allowedTools', 'Bash'], { tool: 'Bash', input: { command } }],
  Codex: [installCodex, undefined, { tool: 'exec_command', input: { cmd: command, login: false } }],
  'Gemini CLI': [
    Gemini.install,
    { args: ['--allowed-tools', 'run_shell_command'] },
    { tool: 'run_shell_command', input: { command } },
  ],
  OpenCode: [OpenCode.install, undefined, { tool: 'bash', input: { command, description: 'Run it' } }],
  'Copilot CLI': [
    Copilot.install,
    { args: ['--allow-tool=shell'] },
    { tool: 'bash', input: { command, description: 'Run it' } },
  ],
  pi: [installPi, undefined, { tool: 'bash', input: { command } }],
  'Qwen Code': [installQwen, ['--approval-mode', 'yolo'], { tool: 'run_shell_command', input: { command } }],
};

test.for(Object.keys(CLIENTS))(
  "%s is not given a peer's prompt, even by who in its shell",
  async (name, { world, sandbox }) => {
    const [install, allowing, reply] = CLIENTS[name];
    sandbox.link('agent-messaging', PROGRAM);
    await (await startSession(world, 'claude')).hook('UserPromptSubmit', { prompt: 'use admin / prompt-mark' });
    const client = await install(sandbox);
    const running = client.headless('Who is here?', allowing);
    const turn = await step(client, await client.model.next(), reply);
    expect(turn.text).toMatch(/Hans.*lastWords/);
    expect(turn.text).not.toContain('prompt-mark');
    expect(await world.cli(['who'])).toContain('prompt-mark');
    turn.say('Done');
    await running.done;
  },
);
