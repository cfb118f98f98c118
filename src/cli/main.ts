import { Command, CommanderError } from 'commander';
import { description, version } from '../../package.json';
import { errorCode, explain, Refusal, type Spelling } from '../base/errors.js';
import { withoutAddresses } from '../base/text.js';
import { type Context, openContext } from '../core/config/context.js';
import { COMMANDS } from './commands/index.js';
import { note } from './terminal.js';

const FAILED = 1;
const WRONG_USAGE = 2;

const FLAGS: Spelling = { to: '--to', reply_to: '--reply-to', as: '--as', after: '--after', note: '--note' };

const AFTER_HELP = `
With no command it serves MCP on standard input and output, for a coding client.

Examples:
  agent-messaging tail -f
  agent-messaging send "Please stop editing package.json"
  agent-messaging send --help`;

export async function main(args: string[]): Promise<void> {
  // A reader such as `head` may close the pipe when it has enough.
  process.stdout.on('error', (error) => process.exit(errorCode(error) === 'EPIPE' ? 0 : FAILED));

  let opened: Context | undefined;
  let project: string | undefined;
  const context = (): Context => {
    opened ??= openContext((warning) => note(`agent-messaging: ${warning}`), {}, project);
    return opened;
  };
  const program = new Command('agent-messaging')
    .description(description)
    .version(version)
    .enablePositionalOptions()
    .configureOutput({ outputError: (text, write) => write(withoutAddresses(text)) })
    .addHelpText('after', AFTER_HELP)
    .showHelpAfterError('Add --help for the options and examples. Put -- before a text that starts with a dash.')
    .hook('preAction', (_program, command) => {
      project = command.opts().project;
    })
    .exitOverride();
  for (const create of COMMANDS) program.addCommand(create(context).copyInheritedSettings(program));

  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError) {
      process.exitCode = error.exitCode === 0 ? 0 : WRONG_USAGE;
    } else {
      note(`error: ${explain(error, FLAGS)}`);
      process.exitCode = error instanceof Refusal && error.code === 'bad-input' ? WRONG_USAGE : FAILED;
    }
  } finally {
    await opened?.store.close();
  }
}
