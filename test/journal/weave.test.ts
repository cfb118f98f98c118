import fc from 'fast-check';
import { expect, test } from 'vitest';
import { headerOf, splitLines } from '../../src/journal/lines.js';
import { mergePatch } from '../../src/journal/merging.js';
import { Step } from '../../src/journal/step.js';
import { inHead, onDisk, packWeave, textsOf, unpackWeave, versionWith, workIn } from '../../src/journal/weave.js';

const linesOf = (text) => [headerOf('file'), ...splitLines(text)];
const textOf = (lines) => lines.slice(1).join('');

/** Each change is an author and the file as it leaves it, and perhaps a new HEAD. An author in brackets ran a formatter. */
function play(start, ...changes) {
  let [head, weave, step] = [start, linesOf(start).map((text) => ({ text }))];
  for (const [author, disk, newHead = head] of changes) {
    head = newHead;
    const mark = { by: author.replace(/[()]/g, ''), sure: true, at: 0 };
    step = new Step(weave, { head: linesOf(head), disk: linesOf(disk), mark, isDeliberate: !author.startsWith('(') });
    weave = unpackWeave(packWeave(step.weave));
  }
  return {
    weave,
    step,
    versionOf: (name) => textOf(textsOf(versionWith(weave, ({ by }) => by === name))),
    buildsOn: (name) => workIn(weave).find(({ by }) => by === name)?.buildsOn,
    losers: step.gone.map(({ mark }) => mark.by),
  };
}

const fn = (name) => `\nfunction ${name}() {\n  return ${name}Value;\n}\n`;
const START = `import a;\n${fn('first')}`;

test.for([
  ['after it', START + fn('hans') + fn('karl')],
  ['before it', START + fn('karl') + fn('hans')],
])("a function put %s, with the same braces and blank line, is apart from a peer's", ([, both]) => {
  const { versionOf, buildsOn } = play(START, ['Hans', START + fn('hans')], ['Karl', both]);
  expect([versionOf('Hans'), versionOf('Karl'), buildsOn('Karl')]).toEqual([
    START + fn('hans'),
    START + fn('karl'),
    [],
  ]);
});

test.for([
  ['rewrites', 'return hansValue;', 'return hansValue + 1;'],
  ['lies inside', '  return hansValue;', '  log();\n  return hansValue;'],
])("work that %s another's lines builds on it, and is no loss", ([, old, replacement]) => {
  const first = START + fn('hans');
  const { versionOf, buildsOn, losers } = play(START, ['Hans', first], ['Karl', first.replace(old, replacement)]);
  expect([versionOf('Hans'), buildsOn('Karl'), losers]).toEqual([first, ['Hans'], []]);
});

test('lines that a formatter splits, joins and indents stay with their authors', () => {
  const formatted = 'one();\nhans(\n  1,\n  2,\n);\nkarl("x");\ntwo();\n';
  const { weave, losers } = play(
    'one()\ntwo()\n',
    ['Hans', 'one()\nhans(1, 2)\ntwo()\n'],
    ['Karl', "one()\nhans(1, 2)\nkarl(\n'x')\ntwo()\n"],
    ['(Greta)', formatted],
  );
  expect(onDisk(weave).map(({ addedBy }) => addedBy?.by)).toEqual([
    undefined,
    'Greta',
    'Hans',
    'Hans',
    'Hans',
    'Hans',
    'Karl',
    'Greta',
  ]);
  expect(losers).toEqual([]);
});

test("a stale write over a peer's lines at the same place is a loss, and merges back beside the new lines", () => {
  const { step, losers } = play('a\n', ['Hans', 'a\nimport cart\n'], ['Karl', 'a\nuse(tax)\n']);
  expect(losers).toEqual(['Hans']);
  expect(textOf(mergePatch(step.patchOf(step.gone), linesOf('top\na\nuse(tax)\n')))).toBe(
    'top\na\nimport cart\nuse(tax)\n',
  );
});

test.for([
  ['a\ntwo\nb\n', 'a\none\ntwo\nthree\nb\n'],
  ['top\na\none\nthree\nb\n', 'top\na\none\ntwo\nthree\nb\n'],
  // Another block that only has a line in common stays in one piece, and so does a line that is indented otherwise.
  ['a\n  two\nb\n', 'a\none\ntwo\nthree\n  two\nb\n'],
  ['a\nfour\ntwo\nb\n', 'a\none\ntwo\nthree\nfour\ntwo\nb\n'],
])('of lost work that is partly back in %j, the rest is added', ([now, merged]) => {
  const { step } = play('a\nb\n', ['Hans', 'a\none\ntwo\nthree\nb\n'], ['Karl', 'a\nb\n']);
  expect(textOf(mergePatch(step.patchOf(step.gone), linesOf(now)))).toBe(merged);
});

test('lost work is not merged over a later rewrite of the same line', () => {
  const { step } = play('a\nprice = 1\nb\n', ['Hans', 'a\nprice = 2\nb\n'], ['Karl', 'a\nprice = 1\nb\n']);
  expect(mergePatch(step.patchOf(step.gone), linesOf('a\nprice = 3\nb\n'))).toBeUndefined();
});

test("a commit of one author's lines leaves the other's", () => {
  const both = 'a\nhans\nkarl\nb\n';
  const { weave } = play('a\nb\n', ['Hans', 'a\nhans\nb\n'], ['Karl', both], ['Hans', both, 'a\nhans\nb\n']);
  expect(workIn(weave)).toMatchObject([{ by: 'Karl', added: 1, removed: 0 }]);
});

test('whatever is written and committed, the weave gives back HEAD and the file exactly', () => {
  const text = fc
    .array(fc.constantFrom('a\n', 'b\n', 'c d\n', '  c d;\n', '}\n', '\n', 'e(\n', ')\n', 'e()\n'), { maxLength: 9 })
    .map((lines) => lines.join(''));
  const change = fc.tuple(
    fc.constantFrom('Hans', 'Karl', '(Hans)', '(Greta)'),
    text,
    fc.option(text, { nil: undefined, freq: 2 }),
  );
  fc.assert(
    fc.property(text, fc.array(change, { minLength: 1, maxLength: 6 }), (start, changes) => {
      const { weave } = play(start, ...changes);
      expect(textOf(textsOf(onDisk(weave)))).toBe(changes.at(-1)[1]);
      expect(textOf(textsOf(inHead(weave)))).toBe(changes.findLast((one) => one[2] !== undefined)?.[2] ?? start);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
