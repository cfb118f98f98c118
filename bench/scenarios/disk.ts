import { gzipSync } from 'node:zlib';
import { figure } from '../../src/base/text.js';
import { isAlive, until, type World } from '../../test/support/world.js';
import { Random } from '../support/random.js';
import { checkFull, fillRoom, keeping } from '../support/room.js';
import { inWorld, type Row, type Scenario } from '../support/scenario.js';
import { folderBytes, kib } from '../support/sizes.js';
import { type Kind, WRITERS } from '../support/text.js';

interface Case {
  kind: Kind;
  kept: number;
  /** In percent. */
  minSaving?: number;
}

const CASES: Case[] = [
  { kind: 'prose', kept: 50_000, minSaving: 70 },
  { kind: 'short', kept: 50_000 },
  { kind: 'prose', kept: 1000 },
  { kind: 'short', kept: 1000 },
];

/** Sent by a real server into the full room, so that the folder is as a working session leaves it. */
const LAST_SENDS = 1000;

/** Shows how easy the text itself is to compress, since the saving depends on that. */
function describeText(json: string): string {
  const texts = (JSON.parse(json).messages as { content: string }[]).map(({ content }) => content);
  const all = Buffer.from(texts.join('\n'));
  return `${Math.round(all.length / texts.length)} bytes a message, gzip ${(all.length / gzipSync(all).length).toFixed(2)} to 1`;
}

async function lastSession(world: World, { kind, kept }: Case): Promise<void> {
  const agent = await world.agent({ env: keeping(kept) });
  const random = new Random(2);
  for (let sent = 0; sent < LAST_SENDS; sent++) await agent.send(WRITERS[kind](random));
  await agent.close();
  await until(() => !isAlive(agent.pid), 'the server to end');
}

async function measure(world: World, each: Case): Promise<Row[]> {
  const { kind, kept, minSaving } = each;
  await fillRoom(world, kept, kind);
  await lastSession(world, each);
  // Before any command runs: one that opens and closes the store would tidy up after the server.
  const stored = folderBytes(world.store);
  await checkFull(world, kept);
  const json = await world.cli(['export', '-']);
  const plain = Buffer.byteLength(json);
  const saving = (bytes: number): number => 100 * (1 - bytes / plain);
  const describe = (bytes: number): string => `${saving(bytes).toFixed(1)}% saved: ${kib(bytes)} against ${kib(plain)}`;
  return [
    {
      measure: `${figure(kept)} kept, ${kind}`,
      value: describe(stored),
      ...(minSaving !== undefined && { target: `>= ${minSaving}%`, met: saving(stored) >= minSaving }),
    },

    { measure: '  its text alone', value: describeText(json) },
  ];
}

export const disk: Scenario = {
  name: 'disk',
  about: "the store's whole folder against the same room as indented JSON",
  async run() {
    const rows: Row[] = [];
    for (const each of CASES) rows.push(...(await inWorld((world) => measure(world, each))));
    return rows;
  },
};
