import { Argument } from 'commander';
import { CLIENTS } from '../../clients/index.js';
import { type CommandFactory, command } from '../command.js';

/** Only its help and its usage errors. src/index.ts runs a hook without loading the other commands. */
export const hook: CommandFactory = () =>
  command(
    'hook',
    "what setup points a client's hooks at; reads the event on standard input",
    ['agent-messaging hook claude < event.json'],
    'the directory, if the event names none',
  )
    .addArgument(new Argument('<client>').choices(CLIENTS.map(({ id }) => id)))
    .option('--home <dir>', 'the store, for clients that filter AGENT_MESSAGING_HOME out')
    .action((_client: string, _options: unknown, self) =>
      self.error('error: name the client first, as in `agent-messaging hook claude`'),
    );
