import { isoTime } from '../../base/clock.js';
import { visible } from '../../base/text.js';
import { messageJson } from '../../core/messages/json.js';
import { pinJson } from '../../core/pins/archiving.js';
import { taskJson } from '../../core/tasks/archiving.js';
import { toPastTime } from '../../core/values.js';
import { allDigests, type Digest, digestAt, filesOf } from '../../core/views/digest.js';
import { needsOfKind } from '../../core/views/need.js';
import { dismissBranch } from '../../core/views/unlanded.js';
import { whoAt } from '../../core/views/who.js';
import { describeSplit } from '../../render/agents.js';
import { describeDigest } from '../../render/digest.js';
import { type CommandFactory, command, noRoomAt, placeOf, type RoomOptions } from '../command.js';
import { paintSender, print, printJson, viewerOf } from '../terminal.js';

interface Options extends RoomOptions {
  since: string;
  all?: boolean;
  dismiss?: string;
  json?: boolean;
}

function digestJson(digest: Digest): object {
  const { path, agents, mail, needs, turns, overlaps, tasks, pins } = digest;
  return {
    path,
    agents,
    mail: mail.toReversed().map(messageJson),
    paused: needsOfKind(needs, 'paused').map(({ agent }) => agent),
    tasks: tasks.map(taskJson),
    pins: pins.map(pinJson),
    leftovers: needsOfKind(needs, 'left').map((need) => ({
      name: need.agent,
      ending: need.ending,
      lastWords: need.lastWords,
      files: filesOf(need, digest),
      left: isoTime(need.since),
    })),
    losses: needsOfKind(needs, 'lost').map((need) => ({
      number: need.number,
      name: need.agent,
      directory: need.directory,
      files: filesOf(need, digest),
      restore: need.restore,
      lost: isoTime(need.since),
    })),
    unlanded: needsOfKind(needs, 'unlanded').map(({ agent, branch, onto, commits, conflicts, since }) => ({
      name: agent,
      branch,
      onto,
      commits,
      conflicts,
      left: isoTime(since),
    })),
    troubles: needsOfKind(needs, 'trouble').map(({ text }) => text),
    turns: turns.map(({ startedAt, endedAt, ...rest }) => ({
      ...rest,
      started: isoTime(startedAt),
      ended: isoTime(endedAt),
    })),
    conflicts: overlaps
      .filter(({ conflict }) => conflict)
      .map(({ agents: between, defaultBranch, path: file }) => ({ agents: between, defaultBranch, path: file })),
  };
}

export const status: CommandFactory = (context) =>
  command('status', 'what needs you, and what each agent has done', [
    'agent-messaging status',
    'agent-messaging status --since 1h --all',
  ])
    .option('--since <time>', 'how far back to list turns: 30m, 2h, 3d or an ISO 8601 time', '1d')
    .option('--all', 'every room that has agents or news')
    .option('--dismiss <branch>', "take a branch's unlanded commits off the list; the branch stays")
    .option('--json', 'a JSON array, with an object for each room')
    .action(async (options: Options) => {
      const since = toPastTime('--since', options.since, Date.now());
      const place = placeOf(context(), options);
      if (options.dismiss !== undefined) {
        await dismissBranch(context(), place.checkout, options.dismiss);
        if (!options.json) return print(`Dismissed: ${visible(options.dismiss)}. Nothing was changed in git.`);
      }
      const viewer = viewerOf(process.env);
      const digests = options.all
        ? await allDigests(context(), since, viewer)
        : [await digestAt(context(), place, since, viewer)].filter((one) => one !== undefined);
      if (options.json) return printJson(digests.map(digestJson));
      const split = options.all ? undefined : (digests[0] ?? (await whoAt(context(), place, viewer))).split;
      const elsewhere = split ? ['', ...describeSplit(split, '--project'), '`status --all` covers every room.'] : [];
      if (digests.length === 0)
        return print(options.all ? 'No room has an agent, or any news in this time.' : noRoomAt(place), ...elsewhere);
      print(
        ...digests.flatMap((digest, index) => [
          ...(index > 0 ? [''] : []),
          `Room of ${visible(digest.path)}`,
          '',
          ...describeDigest(digest, paintSender),
        ]),
        ...elsewhere,
      );
    });
