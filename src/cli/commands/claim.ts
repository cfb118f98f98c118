import { Refusal } from '../../base/errors.js';
import { someLabels } from '../../base/lists.js';
import { shellWord } from '../../base/quoting.js';
import { someNames, visible } from '../../base/text.js';
import { claimAsPerson } from '../../core/claims/person.js';
import { freeClaims } from '../../core/connections/person.js';
import { describeClaim } from '../../render/claims.js';
import { asPerson, type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { print } from '../terminal.js';

export const claim: CommandFactory = (context) =>
  command('claim', 'keep agents out of files that you are working on, until you release them', [
    'agent-messaging claim package.json --reason "Upgrading React"',
    "agent-messaging claim 'docs/**/*.md' port:3000",
  ])
    .argument('<resource...>', 'files, folders, globs, or names such as port:3000')
    .option('--reason <text>', 'shown to the agents that it stops')
    .action(async (given: string[], options: RoomOptions & { reason?: string }) => {
      const { resources, blockers } = await claimAsPerson(asPerson(context(), options), given, options.reason);
      if (blockers.length > 0)
        throw new Refusal(
          'conflict',
          `Nothing was claimed: ${someNames(blockers.map(describeClaim), 5)}.`,
          'Wait for that, or free it with `agent-messaging release`.',
        );
      const names = resources.map(({ label }) => shellWord(label)).join(' ');
      print(`Claimed: ${someLabels(resources, 20)}. When you are done: agent-messaging release ${visible(names)}`);
    });

export const release: CommandFactory = (context) =>
  command('release', 'free a claim, whoever holds it, and tell the holder', [
    'agent-messaging release src/types.ts',
    "agent-messaging release task:login 'src/**/*.css'",
  ])
    .argument('<resource...>', 'a claim as `who` shows it, or anything that it stands in the way of')
    .action(async (resources: string[], options: RoomOptions) => {
      const { freed, kept } = await freeClaims(context(), placeOf(context(), options), resources);
      print(
        ...freed.map(({ label, stored }) => `Released ${visible(label)}, which ${stored.holder} held.`),
        ...kept.map(({ label, stored }) => `${stored.holder} still holds ${visible(label)}, which covers some of it.`),
      );
    });
