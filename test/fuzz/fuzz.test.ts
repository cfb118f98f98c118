import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import fc from 'fast-check';
import { describe, expect } from 'vitest';
import { Refusal } from '../../src/base/errors.js';
import { once } from '../../src/base/once.js';
import { editedFiles } from '../../src/clients/actions.js';
import { CLIENTS } from '../../src/clients/index.js';
import { readRoomFile } from '../../src/core/archive/room-file.js';
import { conflicts, needleOf } from '../../src/core/claims/conflicts.js';
import { parseResources } from '../../src/core/claims/resources.js';
import { readSettings } from '../../src/core/config/settings.js';
import { mentions } from '../../src/core/messages/mentions.js';
import { locate } from '../../src/core/rooms/places.js';
import { importRoomFile } from '../../src/core/upkeep/archiving.js';
import { currentBranch, findCheckout } from '../../src/git/checkout.js';
import { handleHook, targetOfConnection } from '../../src/hooks/handler.js';
import { about, ConfigFile } from '../../src/setup/client-file.js';
import { Ledger } from '../../src/setup/ledger.js';
import { FIXTURE, FIXTURE_JSON, save } from '../support/room-files.js';
import { test } from '../support/test.js';
import { WORST_CASES } from './worst-cases.js';

/** For a longer search: FUZZ_SEED=7 FUZZ_SCALE=50 npx vitest run test/fuzz */
const runs = (count) => ({
  seed: Number(process.env.FUZZ_SEED ?? 1),
  numRuns: count * Number(process.env.FUZZ_SCALE ?? 1),
});
const words = (text) => text.split(' ');
const oneOf = (values) => fc.constantFrom(...values);
const ODD = [' ', '\t', '\n', '\r\n', '\0', '\ufeff', '\u2028', '\ud800', '\u0301', 'ß', 'İ', '😀', '\\', '"'];
const soup = (pieces, maxLength = 10) =>
  fc.array(fc.oneof({ weight: 4, arbitrary: oneOf(pieces) }, oneOf(ODD)), { maxLength }).map((parts) => parts.join(''));
const anyJson = fc.jsonValue({ maxDepth: 2 });
const mostly = (arbitrary) => fc.oneof({ weight: 12, arbitrary }, anyJson);
const PATH_PIECES = words('a b.ts / / . .. * ** ~ file: file:// file:/// FILE: % %00 %2F task: C: :');
const path = soup(PATH_PIECES, 6);

/** The result, or undefined after a refusal. Any other error fails the test. */
async function orRefused(work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return undefined;
  }
}

const crlf = (text) => text.replaceAll('\n', '\r\n');
const utf16 = (text) => Buffer.from(`\ufeff${crlf(text)}`, 'utf16le');
const SAVED = {
  CRLF: crlf,
  'UTF-8 with a BOM': (text) => `\ufeff${crlf(text)}`,
  'UTF-16LE': utf16,
  'UTF-16BE': (text) => utf16(text).swap16(),
};

describe('any input gives a result or a refusal', () => {
  test('a room file with damaged bytes', async ({ world }) => {
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 3 });
    const files = oneOf([FIXTURE, Buffer.from(FIXTURE_JSON), utf16(FIXTURE_JSON)]);
    const property = fc.asyncProperty(files, damage, fc.option(fc.nat(2000)), async (file, changes, end) => {
      const bytes = Buffer.from(file);
      for (const [at, byte] of changes) bytes[at % bytes.length] = byte;
      await orRefused(() => readRoomFile(save(world.root, 'room', bytes.subarray(0, end ?? undefined))));
    });
    await fc.assert(property, runs(150));
  });

  test('a room file with odd fields, which once imported can be read', async ({ world, sim }) => {
    const text = mostly(soup(words('a Hans 1 #')));
    const times = [0, -1, 1.5, 8.64e15, -8.64e15, '2026-01-01', '0000-01-01T00:00Z', '9999-12-31 23:59-12'];
    const optional = { id: text, replyTo: text, author: text, to: mostly(fc.array(text, { maxLength: 2 })) };
    const message = fc.record(
      { sender: text, content: text, timestamp: mostly(oneOf(times)), metadata: mostly(fc.object()), ...optional },
      { requiredKeys: ['sender', 'content', 'timestamp'] },
    );
    const room = fc.record({ createdAt: mostly(oneOf(times)), messages: fc.array(message, { maxLength: 3 }) });
    const reader = await sim.agent();
    const property = fc.asyncProperty(room, async (content) => {
      const file = await orRefused(() => readRoomFile(save(world.root, 'room', gzipSync(JSON.stringify(content)))));
      if (!file) return;
      await importRoomFile(sim.context(), file, locate(world.project, world.project));
      expect(await reader.call('read_messages', { count: 3 })).not.toMatch(/NaN|Invalid Date/);
    });
    const examples = [[{ messages: [{ sender: 'a', content: 'a', timestamp: 8.64e15 }] }]];
    await fc.assert(property, { ...runs(100), examples });
  });

  test('a message, whose mentions are in its text and never in a fence', () => {
    const property = fc.property(soup(words('@ @Hans @all a ` `` ``` ~~~ > / :// . - _ 你好'), 20), (text) => {
      for (const [name] of mentions(text)) expect(text).toContain(`@${name}`);
      expect(mentions(`@Karl\n\n${text}`)[0][0]).toBe('Karl');
      expect(mentions(`${'~'.repeat(70)}\n${text}`)).toEqual([]);
    });
    fc.assert(property, runs(1000));
  });

  test('a patch, whose every header is found', () => {
    const name = soup(words('a b.ts / ***')).filter((text) => text.trim() !== '' && !/[\n\0]/.test(text));
    const header = fc.tuple(oneOf(['Add File', 'Update File', 'Delete File', 'Move to']), name, soup(['+', '@@']));
    const property = fc.property(fc.array(header), oneOf(['\n', '\r\n']), (headers, eol) => {
      const command = headers.map(([verb, file, body]) => `*** ${verb}: ${file}${eol}${body}${eol}`).join('');
      expect(editedFiles({ command })).toEqual(headers.map(([, file]) => file.trim()));
    });
    fc.assert(property, runs(300));
  });

  test('resources, which conflict with themselves and both ways alike', async ({ world }) => {
    const local = locate(world.project, world.project);
    const property = fc.asyncProperty(path, path, oneOf([local, { ...local, remote: true }]), async (a, b, place) => {
      const [one, other = one] = (await orRefused(() => parseResources(place, [a, b]))) ?? [];
      if (!one) return;
      expect(conflicts(one, one)).toBe(true);
      expect(conflicts(one, other)).toBe(conflicts(other, one));
      expect(one.pattern).toContain(needleOf(one));
      expect(one.pattern).not.toContain('\0');
    });
    const examples = ['file://%', 'file:///%2F', `file://${world.project}/%00`].map((url) => [url, url, local]);
    await fc.assert(property, { ...runs(1000), examples });
  });

  test('a glob, which conflicts with a file made by filling it in', ({ world }) => {
    const place = { ...locate(world.project, world.project), remote: true };
    const piece = oneOf([
      ['a', 'a'],
      ['b/c', 'B/c'],
      ['*x', 'x'],
      ['*x', 'abx'],
      ['**y', 'a/by'],
      ['d/**/e', 'd/e'],
    ]);
    const property = fc.property(fc.array(piece, { maxLength: 8 }), (pieces) => {
      const spelt = (side) => parseResources(place, [`${pieces.map((pair) => pair[side]).join('')}.ts`])[0];
      expect(conflicts(spelt(0), spelt(1))).toBe(true);
    });
    fc.assert(property, runs(300));
  });

  test('hook input from any client', async ({ sim }) => {
    const events = words('SessionStart UserPromptSubmit PreToolUse PreToolUse BeforeTool preToolUse Stop __proto__');
    const patch = path.map((file) => `*** Add File: ${file}`);
    const payload = fc.record({
      hook_event_name: mostly(oneOf(events)),
      session_id: mostly(fc.constant('s')),
      cwd: fc.oneof(fc.constant(undefined), fc.constant(undefined), mostly(path)),
      prompt: anyJson,
      workspace_roots: anyJson,
      tool_name: mostly(oneOf(['Write', 'apply_patch'])),
      tool_input: mostly(fc.record({ file_path: mostly(path), command: mostly(patch) })),
    });
    const { connection } = await sim.agent();
    const property = fc.asyncProperty(oneOf(CLIENTS), payload, async (client, input) => {
      let event: ReturnType<typeof client.readHook>;
      try {
        event = client.readHook(input);
      } catch (error) {
        expect(error.message).toMatch(/^its .*(has no \w+|is unknown)$/);
      }
      const handled =
        event && (await orRefused(() => handleHook(targetOfConnection(connection), client, event, undefined)));
      await handled?.handover?.confirm();
      if (handled) client.writeHook(event, handled.result);
    });
    await fc.assert(property, runs(500));
  });

  test('a config file of any text', async ({ world }) => {
    const text = soup(words('{ } [ ] , : = . # // /* */ "servers" servers ours 1 \'\'\' """'));
    const property = fc.asyncProperty(text, oneOf(['c.json', 'c.toml']), async (content, name) => {
      const file = save(world.root, name, content);
      await orRefused(() => about(file, () => new ConfigFile(file).add(['servers', 'ours'], { command: 'node' })));
    });
    await fc.assert(property, runs(300));
  });
});

describe('adding to a config file and removing again gives its bytes back', () => {
  const ENTRY = { command: 'C:\\Program Files\\node.exe', args: ['a "b"'], env: { A: '1' } };

  function checkRoundTrip(world, name, texts) {
    const property = fc.property(texts, oneOf([String, crlf, SAVED['UTF-8 with a BOM']]), (text, saved) => {
      const file = save(world.root, name, saved(text));
      const adding = new ConfigFile(file);
      adding.add(['servers', 'ours'], ENTRY);
      writeFileSync(file, adding.after());
      const removing = new ConfigFile(file, adding.notes);
      expect(removing.document.get(['servers', 'ours'])).toEqual(ENTRY);
      removing.take(['servers', 'ours']);
      expect(removing.after()).toBe(saved(text));
    });
    fc.assert(property, runs(300));
  }

  test('JSON', ({ world }) => {
    const gap = fc
      .array(oneOf([' ', '\n', '\t', '\n  ', '// a, "b" }\n', '/* , } */', '/* // \n */']), { maxLength: 2 })
      .map((parts) => parts.join(''));
    const member = (key, value) =>
      fc.tuple(gap, gap, value, gap).map(([a, b, text, c]) => `${a}"${key}":${b}${text}${c}`);
    const object = (members) =>
      fc
        .tuple(fc.tuple(...members.map((each) => fc.option(each, { freq: 2 }))), fc.boolean(), gap)
        .map(([all, comma, end]) => {
          const present = all.filter(Boolean);
          return `{${present.join(',')}${comma && present.length > 0 ? ',' : ''}${end}}`;
        });
    const value = oneOf(['1', '"src/*"', '"http://a"', '"*/"', '[]', '{ }', '[1,\n2,]']);
    const servers = member('servers', object([member('a', value), member('b', value)]));
    const root = object([member('__proto__', value), servers, member('z', value)]);
    checkRoundTrip(
      world,
      'c.json',
      fc.oneof(gap, { weight: 9, arbitrary: fc.tuple(gap, root, gap).map((parts) => parts.join('')) }),
    );
  });

  test('TOML', ({ world }) => {
    const value = oneOf([
      ...['1', '"# [a"', "'C:\\'", '"a\\"]"', '""', '1979-05-27', '{ a = [1] }', '[\n  [1], # ] "\n  "]",\n]'],
      ...['"""\n[servers.ours]\n\\"""\\\n"""""', "'''\n[servers]\n''''", '""""""'],
    ]);
    const filler = oneOf(['', '', '\n', '\n\n', "# it's [x]\n", '  \n']);
    const pair = (key) => fc.tuple(filler, value, oneOf(['', ' # "c'])).map(([a, b, c]) => `${a}${key} = ${b}${c}\n`);
    const table = fc.tuple(filler, pair('"k.]"'));
    const headers = fc.shuffledSubarray(['[servers]', '[servers.a]', '[ "servers" . \'b]\' ] # c', '[[list]]', '[z]']);
    const text = fc
      .tuple(fc.option(pair('top')), headers, fc.array(table, { minLength: 5, maxLength: 5 }), filler, fc.boolean())
      .map(([top, names, tables, end, cut]) => {
        const whole = (top ?? '') + names.map((name, at) => `${tables[at][0]}${name}\n${tables[at][1]}`).join('') + end;
        return cut ? whole.replace(/\n$/, '') : whole;
      });
    checkRoundTrip(world, 'c.toml', text);
  });
});

/** Bundled once, because a process that compiles TypeScript takes longer to start than most cases take. */
const worstCases = once(() => {
  const entry = fileURLToPath(new URL('./worst-cases.ts', import.meta.url));
  const define = { 'import.meta.url': JSON.stringify(import.meta.url) };
  return buildSync({
    entryPoints: [entry],
    bundle: true,
    platform: 'node',
    format: 'cjs',
    mainFields: ['module', 'main'],
    define,
    write: false,
  }).outputFiles[0].text;
});

// The caps only guard against a hang or a runaway. Each case needs a small part of them.
test.for(Object.keys(WORST_CASES))('within a cap on time and memory: %s', async (name, { world }) => {
  const module = save(world.root, 'worst-cases.cjs', worstCases());
  const script = 'await (await import(process.argv[1])).default.WORST_CASES[process.argv[2]](process.argv[3])';
  const options = ['--max-old-space-size=512', '--input-type=module'];
  await promisify(execFile)(
    process.execPath,
    [...options, '-e', script, pathToFileURL(module).href, name, world.project],
    {
      env: world.env,
      timeout: 60_000,
      killSignal: 'SIGKILL',
    },
  );
});

describe.for(Object.keys(SAVED))('saved as %s', (form) => {
  const saved = SAVED[form];
  const settingsOf = (world) => readSettings({ AGENT_MESSAGING_HOME: world.home }, world.project, () => {});

  test('config.json, the room marker, the notes of setup and a room file are read', async ({ world }) => {
    save(world.home, 'config.json', saved('{\n"retention": 200\n}\n'));
    expect(settingsOf(world).retention).toBe(200);
    save(world.project, '.agent-messaging.json', saved('{"room": "a"}\n'));
    expect(locate(world.project, world.project).marker).toBeDefined();
    const { messages } = await readRoomFile(save(world.root, 'room.json', saved(FIXTURE_JSON)));
    expect(messages).toHaveLength(JSON.parse(FIXTURE_JSON).messages.length);
    save(world.home, 'setup.json', saved('{"notes": {"file": {"blank": ""}}}\n'));
    expect(new Ledger(world.home).notesOn('file')).toEqual({ blank: '' });
  });

  test('a broken config.json that names a database does not lead to the local store', ({ world }) => {
    save(world.home, 'config.json', saved('{"projects": {"/shop": {"url": "postgres://db/chat"},}\n'));
    expect(settingsOf(world).url).toBe('');
  });

  test('the files that link a worktree lead to its repository', ({ world }) => {
    world.repository();
    const top = world.worktree('ui');
    const before = findCheckout(top);
    for (const file of [join(top, '.git'), ...['commondir', 'gitdir', 'HEAD'].map((name) => join(before.gitDir, name))])
      writeFileSync(file, saved(readFileSync(file, 'utf8')));
    expect(findCheckout(top)).toEqual(before);
    expect(currentBranch(top)).toBe('ui');
  });

  test('hook input is understood', async ({ world }) => {
    const input = saved(`${JSON.stringify({ hook_event_name: 'SessionStart', session_id: 's' })}\n`);
    expect(await world.cli(['hook', 'claude'], { input })).toContain('watchPaths');
  });
});

test('a worktree of a submodule finds a main worktree whose path git had to quote', ({ world }) => {
  const [top, repository] = [world.folder('C# lib'), join(world.root, 'modules')];
  world.git(top, 'init', '--separate-git-dir', repository);
  world.git(top, 'config', 'core.worktree', '../C# lib');
  world.git(top, 'commit', '--allow-empty', '-m', 'Start');
  expect(findCheckout(world.worktree('ui', top)).mainTop).toBe(top);
});
