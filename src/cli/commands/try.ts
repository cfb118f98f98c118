import { Option } from 'commander';
import { BadInput } from '../../base/errors.js';
import { visible } from '../../base/text.js';
import { tryLine } from '../../core/guard/offers.js';
import { HUMAN } from '../../core/messages/names.js';
import { branchesLeft } from '../../core/views/unlanded.js';
import { agentAmong } from '../../core/work/callers.js';
import { tryWork } from '../../core/work/trying.js';
import { sourcesOf, whereabouts } from '../../core/work/whereabouts.js';
import { type CommandFactory, collect, command, type RoomOptions } from '../command.js';
import { note } from '../terminal.js';
import { checkoutOf, isPersonAtTerminal, shellMarks, unclearAuthor } from './work.js';

export const tryCommand: CommandFactory = (getContext) =>
  command('try', "run a command in a scratch copy that has HEAD and only some authors' work", [
    'agent-messaging try -- npm test',
    'agent-messaging try --agent Hans --agent Greta -- sh -c "npm run build && npm test"',
    'agent-messaging try --base -- cargo test',
  ])
    .argument('[command...]', 'the program and its arguments, after --')
    .option('--agent <name>', 'whose work, once for each author (default: your own)', collect)
    .addOption(new Option('--base', "nobody's work: HEAD alone").conflicts('agent'))
    .option('--keep', 'keep the copy for a day, and print where it is')
    .passThroughOptions()
    .action(async (words: string[], options: RoomOptions & { agent?: string[]; base?: boolean; keep?: boolean }) => {
      if (!words[0]) throw new BadInput('There is no command to try.', 'Give it after --, as in: try -- npm test');
      const context = getContext();
      const { settings } = context;
      const { checkout, directory } = checkoutOf(context, options);
      const found = options.base ? { workers: [], journals: new Map() } : await whereabouts(context, checkout);
      const ownName = (): string => {
        const active = found.workers.flatMap(({ agent, isActive }) => (isActive ? agent : []));
        const name = agentAmong(settings.home, active, shellMarks());
        if (!name && !isPersonAtTerminal()) throw unclearAuthor(context, checkout);
        return name ?? HUMAN;
      };
      const names = options.base ? [] : (options.agent ?? [ownName()]);
      const sources = await sourcesOf(found, checkout, names, () => branchesLeft(context, checkout));
      const authors = [...new Set(sources.flatMap((source) => source.authors))];
      const offer = (all: string[]): string => tryLine(settings, all, { folder: directory, words }, options.keep);
      const onWait = (text: string): void => note(visible(text));
      const { status, signal } = await tryWork(
        { context, checkout, directory, authors, caller: HUMAN, words, offer, onWait },
        sources,
        options.keep ? (copy) => note(`Kept for a day: ${visible(copy)}`) : undefined,
      );
      process.exitCode = status;
      // A shell's loop stops at Ctrl-C only if we die of it as the command did.
      if (signal && process.platform !== 'win32') process.once('exit', () => process.kill(process.pid, signal));
    });
