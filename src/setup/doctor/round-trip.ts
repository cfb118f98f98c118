// Runs the server and the hook as a client would, but on a store that is thrown away.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { errorText } from '../../base/errors.js';
import type { ClientSetup } from '../../clients/client-setup.js';
import { recentHookFailures } from '../../hooks/failure-log.js';
import { hookCommand, type Launch } from '../launch.js';
import { HOOK_SHELL } from '../shell.js';
import { Child } from './child.js';

const SHELLS = { sh: ['/bin/sh', '-c'], powershell: ['powershell.exe', '-NoProfile', '-NonInteractive', '-Command'] };
const PROBE = 'A test message from doctor';

interface Sandbox {
  cwd: string;
  env: NodeJS.ProcessEnv & { AGENT_MESSAGING_HOME: string };
}

/** Nothing that could lead to the person's store is passed on. */
function sandbox(folder: string, launch: Launch): Sandbox {
  const theirs = Object.entries(launch.env).filter(([name]) => !name.startsWith('AGENT_MESSAGING_'));
  const env = {
    PATH: process.env.PATH,
    SystemRoot: process.env.SystemRoot,
    // Without it PowerShell takes node.exe for a document, and does not wait for it.
    PATHEXT: process.env.PATHEXT,
    ...Object.fromEntries(theirs.map(([name, value]) => [name, String(value)])),
    HOME: folder,
    USERPROFILE: folder,
    AGENT_MESSAGING_HOME: join(folder, 'store'),
  };
  return { cwd: folder, env };
}

async function tryServer({ node, program }: Launch, box: Sandbox): Promise<string | undefined> {
  const server = new Child(node, [program], box);
  try {
    const clientInfo = { name: 'doctor', version: '1' };
    await server.request('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo });
    server.notify('notifications/initialized');
    await server.request('tools/call', { name: 'send_message', arguments: { message: PROBE } });
    const history = await server.request('tools/call', { name: 'read_messages', arguments: {} });
    return history.includes(PROBE) ? undefined : 'the server lost a message';
  } catch (error) {
    return `the server failed: ${errorText(error)}`;
  } finally {
    await server.finish();
  }
}

async function tryHook(client: ClientSetup, launch: Launch, box: Sandbox): Promise<string | undefined> {
  const command = hookCommand(client, { ...launch, env: box.env });
  const [first] = 'plugin' in client.hooks ? [{ event: 'SessionStart', handler: {} }] : client.hooks.list(command);
  const input = JSON.stringify({
    hook_event_name: first?.event,
    session_id: 'doctor',
    cwd: box.cwd,
    source: 'startup',
  });
  const [program, ...args] =
    'plugin' in client.hooks || (first && 'args' in first.handler)
      ? [command.command, ...command.args]
      : [...SHELLS[HOOK_SHELL], command.line];
  const exit = await new Child(program ?? '', args, box).finish(input);
  // A hook exits with 0 whatever happens, and says what went wrong in its log.
  const problem = exit ?? recentHookFailures(box.env.AGENT_MESSAGING_HOME).at(-1);
  return problem && `the hook failed: ${problem}`;
}

/** What went wrong, or undefined. Without a client, only the server is tried. */
export async function roundTrip(launch: Launch, client?: ClientSetup): Promise<string | undefined> {
  const folder = mkdtempSync(join(tmpdir(), 'agent-messaging-doctor-'));
  try {
    const box = sandbox(folder, launch);
    return (await tryServer(launch, box)) ?? (client && (await tryHook(client, launch, box)));
  } catch (error) {
    return errorText(error);
  } finally {
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
