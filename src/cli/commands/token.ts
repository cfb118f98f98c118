import { Argument } from 'commander';
import { isoTime } from '../../base/clock.js';
import { BadInput } from '../../base/errors.js';
import { visible } from '../../base/text.js';
import type { Context } from '../../core/config/context.js';
import { createToken, listTokens, revokeToken, type TokenSummary } from '../../core/connections/tokens.js';
import { dayAndTime, localDay } from '../../render/time.js';
import { type CommandFactory, command, placeOf, type RoomOptions } from '../command.js';
import { note, print, printJson } from '../terminal.js';

const ACTIONS = ['create', 'list', 'revoke'] as const;

type Options = RoomOptions & { json?: boolean };

function describeToken({ name, path, active, createdAt, usedAt }: TokenSummary): string {
  const used = usedAt === null ? 'never used' : `last used ${dayAndTime(usedAt)}`;
  return `${name}  ${visible(path)}\n    ${active ? 'active' : 'away'}, created ${localDay(createdAt)}, ${used}`;
}

async function list(context: Context, options: Options): Promise<void> {
  const tokens = await listTokens(context, options.project ? placeOf(context, options) : undefined);
  if (options.json)
    printJson(
      tokens.map(({ createdAt, usedAt, ...rest }) => ({
        ...rest,
        created: isoTime(createdAt),
        lastUsed: usedAt === null ? null : isoTime(usedAt),
      })),
    );
  else if (tokens.length === 0) print('No tokens. `agent-messaging token create NAME` makes one.');
  else print(...tokens.map(describeToken));
}

async function create(context: Context, given: string, options: Options): Promise<void> {
  const { secret, name, path, remarks } = await createToken(context, placeOf(context, options), given);
  print(secret);
  note(
    ...remarks,
    `This token is ${name} in the room of ${visible(path)}, and is not shown again.`,
    'Send it to /mcp of `agent-messaging serve` in the header "Authorization: Bearer TOKEN".',
  );
}

async function revoke(context: Context, given: string, options: Options): Promise<void> {
  const name = await revokeToken(context, given, options.project ? placeOf(context, options) : undefined);
  print(`Revoked the token of ${name}.`);
}

export const token: CommandFactory = (context) =>
  command(
    'token',
    'create, list or revoke the tokens of agents that connect over HTTP',
    [
      'agent-messaging token create Builder --project ~/shop',
      'agent-messaging token list --json',
      'agent-messaging token revoke Builder',
    ],
    "the token's room (default: the current directory's for create, any for list and revoke)",
  )
    .addArgument(new Argument('<action>', 'what to do').choices(ACTIONS))
    .argument('[name]', "the agent's name, for create and revoke")
    .option('--json', 'a JSON array, for list')
    .action((action: (typeof ACTIONS)[number], name: string | undefined, options: Options) => {
      if (action === 'list') {
        if (name !== undefined)
          throw new BadInput('token list takes no name.', 'Use --project for the tokens of one room.');
        return list(context(), options);
      }
      if (name === undefined) throw new BadInput(`Name the agent: agent-messaging token ${action} NAME.`, '');
      if (options.json)
        throw new BadInput('--json goes only with token list.', 'Leave it out.', { argument: '--json' });
      return { create, revoke }[action](context(), name, options);
    });
