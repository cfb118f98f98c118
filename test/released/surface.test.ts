// The released build says what was promised: each test asks it and the new build the same, and compares the answers.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect } from 'vitest';
import { startDashboard } from '../support/dashboard.js';
import { createToken, httpAgent, post, toolCall } from '../support/http.js';
import { ERAS, until } from '../support/world.js';
import { helpBreaks, jsonBreaks, readHelp, schemaBreaks } from './support/compare.js';
import { CHECKOUT, RELEASES, releasesSince } from './support/releases.js';
import { claudeHook, jsonLines, test } from './support/test.js';
import { fillPlans, fillTurns } from './support/work.js';

/** A room in which every optional field has a value somewhere, and every nullable one is null somewhere. */
async function fillRoom(world) {
  world.repository();
  const hans = await world.agent();
  const friedrich = await world.agent();
  await claudeHook(world, 'SessionStart', { source: 'startup' });
  await hans.call('heartbeat', { status: 'On the login page' });
  await hans.call('claim', { resources: ['src/login.ts'], reason: 'login' });
  await hans.call('claim', { resources: ['task:login'] });
  const first = await hans.send('login started', { metadata: { version: '1.2.3' }, message_type: 'notification' });
  await friedrich.send('login needs a rebase', { to: ['Hans'], reply_to: first, message_type: 'command' });
  const question = await hans.send('May the login ship?', { to: ['human'] });
  await world.cli(['send', 'login looks good']);
  return { hans, friedrich, first, question };
}

async function commandOutput(world) {
  const { friedrich, first } = await fillRoom(world);
  await httpAgent(world, await startDashboard(world), await createToken(world, 'Builder'));
  await createToken(world, 'Unused');
  const lines = async (...args) => jsonLines(await world.cli([...args, '--json']));
  const file = join(world.root, 'room.json.gz');
  const copy = world.folder('copy');
  await world.cli(['export', file]);
  await world.cli(['import', file, '--project', copy]);
  await world.cli(['setup', 'claude']);
  const rooms = await world.json('rooms');
  const room = rooms.find(({ path }) => path === world.project).id.slice(0, 12);

  await friedrich.call('wait_for_messages', { timeout_seconds: 0 });
  const asking = lines('send', '--to', 'Friedrich', '--wait', '30', 'Ready?');
  const [, asked] = /^#(\d+) .*Ready\?/m.exec(await friedrich.call('wait_for_messages'));
  await friedrich.send('Ready.', { reply_to: Number(asked) });

  return {
    'send --wait': await asking,
    send: await lines('send', '--to', 'Hans,Friedrich', '--reply-to', `${first}`, '--metadata', '{"a":1}', 'login'),
    'send --as': await lines('send', '--as', 'ci', '--type', 'notification', 'built'),
    tail: await lines('tail', '-n', '100', '--room', room),
    'tail of an import': await lines('tail', '--project', copy),
    search: await lines('search', 'login'),
    'search --from': await lines('search', 'login', '--from', 'Hans', '-n', '1', '--before', `${first + 1}`),
    who: await world.json('who'),
    rooms,
    'token list': await world.json('token', 'list'),
    doctor: await world.json('doctor'),
    'export -': JSON.parse(await world.cli(['export', '-'])),
    'export FILE': JSON.parse(gunzipSync(readFileSync(file))),
  };
}

async function exitCodes(world) {
  await fillRoom(world);
  const codes = {};
  for (const line of [
    '--version',
    'token create Builder',
    'token revoke Builder',
    'token revoke Builder --json',
    'release src/login.ts task:login',
    'send --to Nobody hello',
    'send --to Hans --wait 0.1 hello',
    'tail --no-such-flag',
    'import missing.json',
    'setup claude --dry-run',
    'forget --yes',
    'init',
  ]) {
    codes[line] = (await world.run(line.split(' '))).code;
  }
  return codes;
}

/** The `overview` and `room` that an event stream starts with. */
async function firstEvents(response) {
  let text = '';
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) {
    text += chunk;
    if (/^event: ping$/m.test(text)) break;
  }
  const events = [...text.matchAll(/^event: (overview|room)\ndata: (.*)\n/gm)];
  return Object.fromEntries(events.map(([, name, data]) => [name, JSON.parse(data)]));
}

async function answerOf(request) {
  const response = await request;
  const contentType = response.headers.get('content-type')?.split(';')[0];
  const read = { 'application/json': () => response.json(), 'text/event-stream': () => firstEvents(response) };
  return { code: response.status, contentType, body: await read[contentType]?.() };
}

async function routeAnswers(world) {
  const { first, question } = await fillRoom(world);
  const token = await createToken(world, 'Builder');
  const dashboard = await startDashboard(world);
  const { api, origin } = dashboard;
  const [{ key }] = (await answerOf(api('/events'))).body.overview.rooms;
  const events = await answerOf(api(`/events?room=${key}`));
  const room = `/rooms/${key}`;
  return {
    events,
    health: await answerOf(fetch(`${origin}/health`)),
    page: await answerOf(fetch(origin)),
    'the printed address': await answerOf(fetch(dashboard.url, { redirect: 'manual' })),
    messages: await answerOf(api(`${room}/messages`)),
    'messages after': await answerOf(api(`${room}/messages?after=${first}&count=1`)),
    'messages before': await answerOf(api(`${room}/messages?before=${first + 1}&count=1`)),
    search: await answerOf(api(`${room}/search?query=login&before=${question}`)),
    post: await answerOf(api(`${room}/messages`, { content: 'Go on', to: ['Hans'], replyTo: first })),
    release: await answerOf(api(`${room}/release`, { pattern: events.body.room.claims[0].pattern })),
    dismiss: await answerOf(api(`${room}/dismiss`, { id: question })),
    'a blank post': await answerOf(api(`${room}/messages`, { content: '' })),
    'no such room': await answerOf(api('/rooms/999/messages')),
    'no cookie': await answerOf(fetch(`${origin}/api${room}/messages`)),
    mcp: await answerOf(post(dashboard, token, toolCall('get_agent_names'))),
    'mcp without a token': await answerOf(post(dashboard, undefined, toolCall('get_agent_names'))),
  };
}

/** Calls each tool with each of its arguments, and keeps the lines that docs/talk.md calls stable. */
async function resultLines(world) {
  const hans = await world.agent();
  const friedrich = await world.agent();
  const lines = [];
  async function call(agent, tool, args, ...patterns) {
    const { text, isError = false } = await agent.raw(tool, { project_path: world.project, ...args });
    const stable = [/^You are: .*/, ...patterns].map((pattern) => pattern.exec(text)?.[0] ?? `missing: ${pattern}`);
    const steady = stable.map((line) => line.replace(/#\d+/g, '#N').replace(/[+-]?\d+([:-]\d\d)+/g, 'TIME'));
    lines.push({ tool, isError, lines: steady });
    return Number(/#(\d+)/.exec(text)?.[1]);
  }
  const second = /(?<=^.*\n).*/;
  const message = /^#\d+ \[.*(Hans|Friedrich)[^:]*: (login|Rebase).*(\n {4}.*)*/m;

  await call(hans, 'get_agent_names', {}, second, /(?<=^.*\n.*\n).*/, /^- Friedrich/m);
  await call(hans, 'wait_for_messages', { timeout_seconds: 0 }, second);
  const id = await call(hans, 'send_message', { message: 'login page' }, second);
  const reply = { to: ['Hans'], reply_to: id, message_type: 'command', metadata: { version: '1.2.3' } };
  await call(friedrich, 'send_message', { message: 'Rebase first.\nThe type changed.', ...reply }, second);
  await call(hans, 'wait_for_messages', { timeout_seconds: 5 }, second, message);
  // Mail is recorded as seen only after the result has gone out.
  await until(async () => /, seen\)/.test(await friedrich.call('read_messages', {})), 'the receipt');
  await call(friedrich, 'read_messages', { count: 1 }, second, /^\d{4}-.*/m, message);
  await call(hans, 'read_messages', { id: `#${id}` }, second, message);
  await call(hans, 'read_messages', { after: id - 1, before: id + 1 }, second, message);
  await call(hans, 'read_messages', { count: '2', last_seconds: 600 }, second, message);
  await call(hans, 'read_messages', { count: 2, since_timestamp: '2020-01-01T00:00:00Z' }, second, message);
  await call(hans, 'search_messages', { query: 'LOGIN', from: 'Hans', count: 5, before: id + 1 }, second, message);
  await call(hans, 'heartbeat', { status: 'On the login page' });
  await call(hans, 'claim', { resources: ['src/a.ts', 'task:login'], reason: 'login' }, /^Claimed: /m);
  await call(friedrich, 'claim', { resources: 'src', wait_seconds: 0.1 });
  await call(hans, 'release', { resources: ['task:login'] }, /^Released: /m);
  await call(hans, 'release', { to: 'Friedrich', note: 'Yours now' }, /^Handed over to Friedrich: /m);
  await call(
    hans,
    'send_message',
    { message: 'Done?', to: 'Friedrich', wait_seconds: 0.1 },
    second,
    /^No answer yet:/m,
  );
  await call(hans, 'send_message', { message: 'Hello', to: ['Nobody'] });
  return lines;
}

/** The JSON of plans, turns and copies, the lines that report a change of plan, and those commands' exit codes. */
async function workOutput(world) {
  world.repository();
  await fillTurns(world);
  await fillPlans(world);
  const agent = await world.agent({ env: { AGENT_MESSAGING_NAME: 'Builder' } });
  await agent.send('Which currency?', { to: ['human'] });
  const lines = [];
  for (const [tool, args] of [
    ['task', { action: 'add', title: 'Write the docs' }],
    ['task', { action: 'take' }],
    ['pin', { text: 'Use pnpm' }],
  ])
    lines.push(/^(Task added|Task taken|Pinned): \w+/m.exec(await agent.call(tool, args))?.[0]);
  const json = { export: JSON.parse(await world.cli(['export', '-'])) };
  for (const line of ['task', 'pin', 'status', 'who', 'restore --list'])
    json[`${line} --json`] = await world.json(...line.split(' '));
  const codes = {};
  for (const line of [
    'task assign T5 --to Hans',
    'task done T99',
    'task add',
    'pin --remove P99',
    'claim README.md',
    'restore',
    'restore missing.ts',
    'restore --print cart.ts',
    'status --since 1h --all',
  ])
    codes[line] = (await world.run(line.split(' '))).code;
  return { json, lines, codes };
}

const askerOf = (folder) => (machine, ask) => Promise.all([folder, CHECKOUT].map((build) => ask(machine(build))));

test.for(releasesSince('b4b3d37'))(
  'compared with $name, plans, turns and copies have every JSON field, and the same lines and exit codes',
  async ({ folder }, { machine }) => {
    const [released, current] = await askerOf(folder)(machine, workOutput);
    expect(jsonBreaks(released.json, current.json)).toEqual([]);
    expect(released.lines).toEqual(['Task added: T6', 'Task taken: T2', 'Pinned: P5']);
    expect(current.lines).toEqual(released.lines);
    expect(new Set(Object.values(released.codes))).toEqual(new Set([0, 1, 2]));
    expect(current.codes).toEqual(released.codes);
  },
);

describe.for(RELEASES)('compared with $name', ({ folder }) => {
  const askBoth = askerOf(folder);

  test.for(ERAS)(
    'every tool takes all that it took, and requires no more, in the %s protocol',
    async (era, { machine }) => {
      const [released, current] = await askBoth(machine, async (world) => {
        const { tools } = await (await world.server({ era })).client.listTools();
        return new Map(tools.map(({ name, inputSchema }) => [name, inputSchema]));
      });
      expect([...released.keys()]).toContain('send_message');
      expect([...released].flatMap(([name, schema]) => schemaBreaks(schema, current.get(name), name))).toEqual([]);
    },
  );

  test('results have the same stable lines', async ({ machine }) => {
    const [released, current] = await askBoth(machine, resultLines);
    expect(JSON.stringify(released)).not.toContain('missing: ');
    expect(current).toEqual(released);
  });

  test('every command has its flags and operands, and requires no more', async ({ machine }) => {
    const help =
      (...words) =>
      (world) =>
        world.cli([...words, '--help']).then(readHelp);
    const worlds = [machine(folder), machine(CHECKOUT)];
    const [released, current] = await Promise.all(worlds.map(help()));
    expect(released.commands).toContain('send');
    const breaks = helpBreaks(released, current, 'agent-messaging');
    for (const command of released.commands.filter((name) => current.commands.includes(name))) {
      const [old, now] = await Promise.all(worlds.map(help(command)));
      expect([...old.flags.keys()]).toContain('--project');
      breaks.push(...helpBreaks(old, now, command));
    }
    expect(breaks).toEqual([]);
  });

  test('commands print every JSON field, with the same type', async ({ machine }) => {
    expect(jsonBreaks(...(await askBoth(machine, commandOutput)))).toEqual([]);
  });

  test('commands exit with the same codes', async ({ machine }) => {
    const [released, current] = await askBoth(machine, exitCodes);
    expect(new Set(Object.values(released))).toEqual(new Set([0, 1, 2]));
    expect(current).toEqual(released);
  });

  test('routes answer with the same status and every field, with the same type', async ({ machine }) => {
    // MCP wants an error to carry its request's id, so the null of the first release was a wrong result.
    const corrected = '.mcp without a token.body.id was null, and is number';
    expect(jsonBreaks(...(await askBoth(machine, routeAnswers))).filter((found) => found !== corrected)).toEqual([]);
  });
});
