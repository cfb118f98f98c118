import { expect, test } from 'vitest';
import { attribute } from '../../src/journal/attribution.js';
import { wordsOf } from '../../src/journal/lines.js';

const NOW = 1_000_500;
let keys = 0;

/** A call that began `ago` seconds before the change. With `ran`, its hook has just ended it. */
function call(
  by,
  { kind = 'command', ago = 1, ran = false, text, writes = [], moves = [], mentions = [], spent = [], ...rest } = {},
) {
  const sets = Object.entries({ writes, moves, mentions, spent }).map(([name, paths]) => [name, new Set(paths)]);
  const times = { startedAt: NOW - ago * 1000, endedAt: ran ? NOW : null, hasRun: ran };
  return {
    key: ++keys,
    by,
    kind,
    hides: false,
    words: text && wordsOf(text),
    ...times,
    ...Object.fromEntries(sets),
    ...rest,
  };
}

const FILE = ['src/cart.ts'];
const edit = (by, text, more) => call(by, { kind: 'edit', writes: FILE, text, ...more });
const script = (by, text, more) => call(by, { mentions: ['cart.ts'], text, ...more });
const tests = (by) => call(by, { ago: 60, text: 'npm test' });
const UNHOOKED = { hasUnhooked: true, claimant: () => undefined };

// In each, src/cart.ts has gained the words "add discount".
test.for([
  ['nobody runs anything', [], 'Human', true, 'no call was running'],
  ['an agent without hooks is there', [], 'Human', false, 'no call was running', UNHOOKED],
  ['a background job runs', [call('Hans', { kind: 'background' })], 'Human', false, 'no call was running'],
  [
    'an agent without hooks has claimed it',
    [],
    'Karl',
    false,
    'an agent without hooks has claimed it',
    { ...UNHOOKED, claimant: () => 'Karl' },
  ],
  [
    'an edit during a test run',
    [tests('Karl'), edit('Hans', 'add discount', { ran: true })],
    'Hans',
    true,
    'one call names the file',
  ],
  [
    'an edit that waited long for permission',
    [edit('Hans', 'add discount', { ago: 600, ran: true })],
    'Hans',
    true,
    'one call names the file',
  ],
  [
    'a script during a test run',
    [tests('Karl'), script('Hans', 'add discount')],
    'Hans',
    true,
    'one call names the file',
  ],
  [
    'a script that computes its text',
    [tests('Karl'), script('Hans', 'import re', { ran: true })],
    'Hans',
    true,
    'one call names the file',
  ],
  [
    'late in a script that names it',
    [script('Hans', 'add discount', { ago: 60, ran: true })],
    'Hans',
    false,
    'one call names the file',
  ],
  ['a refused edit with other words', [edit('Hans', 'remove tax')], 'Human', false, 'no call was running'],
  [
    "a refused edit, and a peer's",
    [edit('Hans', 'remove tax'), edit('Karl', 'add discount', { ran: true })],
    'Karl',
    true,
    'one call names the file',
  ],
  [
    'two scripts that both ran',
    [script('Hans', 'add discount', { ran: true }), script('Karl', 'remove tax', { ran: true })],
    'Hans',
    false,
    'of several that name it, the one whose text has the words',
  ],
  [
    'a script that has written it already',
    [script('Hans', 'add discount', { spent: FILE, ago: 2 }), call('Karl')],
    'Karl',
    false,
    'the likeliest command',
  ],
  [
    'a generator during a test run',
    [tests('Karl'), call('Hans', { ran: true })],
    'Hans',
    false,
    'the likeliest command',
  ],
  [
    'a generator, and a test run that began later',
    [call('Hans', { ago: 3, ran: true }), call('Karl')],
    'Hans',
    false,
    'the likeliest command',
  ],
  ['a test run alone', [tests('Karl')], 'Karl', false, 'the likeliest command'],
  ['a command that began afterwards', [call('Hans', { ago: -5 })], 'Human', true, 'no call was running'],
  [
    'an edit whose client changed its words',
    [edit('Hans', 'other', { ran: true })],
    'Hans',
    false,
    'an edit of the file has just run',
  ],
])('%s', ([, calls, by, sure, rule, bystanders = { hasUnhooked: false, claimant: () => undefined }]) => {
  const words = () => ({ before: wordsOf('total'), brought: [...wordsOf('add discount')], taken: [], isBlind: false });
  expect(attribute({ path: FILE[0], changedAt: NOW - 1, words }, calls, bystanders, NOW)).toMatchObject({
    by,
    sure,
    rule,
  });
});
