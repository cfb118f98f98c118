import { groupBy } from '../../base/lists.js';
import { someNames, visible } from '../../base/text.js';
import { unlandedInWorktrees } from '../../core/views/unlanded.js';
import { type ListedWork, listWork } from '../../core/views/work-list.js';
import { describeUnlanded } from '../../render/unlanded.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { paintSender, print, printJson } from '../terminal.js';

function describe({ path, added, removed, sure, buildsOn }: ListedWork): string {
  const remarks = [!sure && 'probable', buildsOn.length > 0 && `builds on ${someNames(buildsOn)}`].filter(Boolean);
  return visible(`  ${path}  +${added} -${removed}${remarks.length > 0 ? ` (${remarks.join('; ')})` : ''}`);
}

export const changes: CommandFactory = (context) =>
  command('changes', 'list the uncommitted work by author, and the commits that have not landed', [
    'agent-messaging changes',
    'agent-messaging changes --json',
  ])
    .option('--json', 'a JSON array, with an object for each author and file')
    .action(async (options: RoomOptions & { json?: boolean }) => {
      const place = placeOf(context(), options);
      const work = await listWork(context(), place);
      if (options.json) return printJson(work ?? []);
      if (!work) print('No agent with hooks has worked in this repository, so no changes are recorded.');
      else if (work.length === 0) print('There is no uncommitted work in the checkouts where agents have worked.');
      for (const files of groupBy(work ?? [], ({ agent, directory }) => `${agent}\n${directory}`).values())
        print(`${paintSender(files[0].agent)} in ${visible(files[0].directory)}:`, ...files.map(describe));
      for (const branch of place.checkout ? await unlandedInWorktrees(place.checkout) : [])
        print(...describeUnlanded(branch));
    });
