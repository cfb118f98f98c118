import type { Reading } from '../../shell/effects.js';
import { loadShellReader } from '../shell-reader.js';

/** What the text of a command says. The parser is loaded only when a hook is about a shell command. */
export async function readShellCommand(command: string, cwd: string): Promise<Reading> {
  return (await loadShellReader()).readCommand(command, cwd);
}
