// The page's own components, rendered without a browser. test/browser/text.test.ts has what needs one.
import fc from 'fast-check';
import { h } from 'preact';
import { render } from 'preact-render-to-string';
import { expect, test } from 'vitest';
import { Markdown } from '../../web/text/markdown.js';

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: 1500 * Number(process.env.FUZZ_SCALE ?? 1) };
const ENTITIES = { lt: '<', gt: '>', quot: '"', amp: '&' };

const html = (text) => render(h(Markdown, { text }));

/** What a reader sees, with the markers that the style sheet draws. */
function shown(text) {
  return html(text)
    .replace(/<li class="minus">/g, '\n- ')
    .replace(/<li class="plus">/g, '\n+ ')
    .replace(/<li value="(\d+)">/g, '\n$1. ')
    .replace(/<li>/g, '\n• ')
    .replace(/<(?:br\/?|p|p class="\w+"|pre[^>]*|tr)>|<\/[uo]l>/g, '\n')
    .replace(/<[^>]*>/g, '')
    .replace(/&(lt|gt|quot|amp);/g, (_, name) => ENTITIES[name])
    .replace(/\n+/g, '\n')
    .replace(/^\n|\n$/g, '');
}

test.for([
  '- >= 3 retries',
  '- >90%',
  '- > 5 users',
  '>= 3',
  '> 90% of runs',
  '>> out.log',
  '>',
  '* * * * * job',
  '* 5 * * 1 job',
  '* * *',
  '_private and name_',
  '*_test.go or mock*',
  '# install deps\nnpm ci',
  '## Fix #',
  'jobs:\n  build:\n    steps:\n      - run: npm ci\n  lint:\n\tif: true',
  'steps:\n  - name: a\n    run: b\nnext: 1',
  '-   if (a) {\n+   if (b) {',
  'ours\n=======\ntheirs',
  'int x = y;\n~~~~~\nerror',
  '007. Bond',
  '404. one\n404. two',
  '[0]: first\nlist[0]',
  '[text](https://example.com "a title")',
  'Hans <hans@example.com>',
  'a ` here\nand a ` there',
])('%j is shown as written', (text) => {
  expect(shown(text)).toBe(text);
});

test.for([
  ['> quoted\nanswer', '<blockquote><p>quoted</p></blockquote><p>answer</p>'],
  ['## Next steps', '<p class="heading">Next steps</p>'],
  ['* one\n  * two', '<ul><li>one<ul><li>two</li></ul></li></ul>'],
  ['1. a\n1. b', '<li value="2">b</li>'],
  ['1. a\n   ```\n   -  b\n   ```\n2. c', '<code>-  b</code>'],
  ['- a:\n    b: 1\n        c: 2\nd', 'a:<br/>  b: 1<br/>      c: 2</li></ul><p>d</p>'],
  ['Types:\n| a | b |\n|---|--:|\n| `a | b` | 1 |', '<td><code>a | b</code></td><td class="right">1</td>'],
  ['| a | b |\n|---|---|\n| `a \\| b` | `x\\|y` |', '<td><code>a | b</code></td><td><code>x\\|y</code></td>'],
  ['```sh title=run.sh\nls\n```', 'sh title=run.sh'],
  ['*Not this.* **Done.**', '<em>Not this.</em> <strong>Done.</strong>'],
])('%j is rendered', ([text, part]) => {
  expect(html(text)).toContain(part);
});

const CODE = String.raw`>= >90% <= => -> != == 2*3 2**8 a*b *.ts src/** **/*.js */5 _private name_ __init__ snake_case
  ~/bin ~5 a|b || && #12 #!/bin/sh C:\dir\_x \d+\.\d+ $HOME <T> <div> &amp; list[0] f(*args) x^2 -1 +1 --force 1.5 größe 名前`.split(
  /\s+/,
);
const same = (text) => ({ written: text, meant: text });
const word = fc.stringMatching(/^[a-z]{2,6}$/);
const marked = fc
  .tuple(fc.constantFrom('**', '*', '_', '~~', '`'), word)
  .map(([mark, text]) => ({ written: mark + text + mark, meant: text }));
const joined = (parts, between) => ({
  written: parts.map(({ written }) => written).join(between),
  meant: parts.map(({ meant }) => meant).join(between),
});
const phrase = fc
  .array(fc.oneof(fc.constantFrom(...CODE).map(same), word.map(same)), { minLength: 1, maxLength: 5 })
  .map((parts) => joined(parts, ' '));
const line = fc.oneof(
  fc
    .tuple(
      fc.constantFrom('', '  ', '    ', '\t', '- ', '+ ', '  - ', '7. ', '# ', '* * * * * ', '- > ', '> 5 '),
      phrase,
    )
    .map(([start, rest]) => joined([same(start), rest], '')),
  fc.constantFrom('=======', '* * *', '~~~~', '').map(same),
);

test('code without backticks keeps every character, and plain marks give their words', () => {
  const message = fc.tuple(fc.array(marked, { maxLength: 3 }), fc.array(line, { minLength: 1, maxLength: 7 }));
  fc.assert(
    fc.property(message, ([marks, lines]) => {
      const { written, meant } = joined([joined(marks, ' '), joined(lines, '\n')], '\n\n');
      expect(shown(written).replace(/\s/g, '')).toBe(meant.replace(/\s/g, ''));
    }),
    RUNS,
  );
});

test('lines that are no list keep their indentation', () => {
  const indented = fc.tuple(fc.constantFrom('', ' ', '  ', '    ', '      ', '\t'), phrase);
  fc.assert(
    fc.property(fc.array(indented, { minLength: 1, maxLength: 6 }), (lines) => {
      const text = lines.map(([indentation, { written }]) => indentation + written).join('\n');
      expect(shown(text)).toBe(text);
    }),
    RUNS,
  );
});

test('no jumble of marks loses a letter, a digit or an operator that is no mark', () => {
  const marks = ['\n', '\n', '\n\n', ' ', '  ', '    ', '\t', '- ', '* ', '+ ', '> ', '## ', '2. ', '```', '\n|-|-|\n'];
  const piece = fc.constantFrom(...marks, ...'*_~`|[]()<>#!\\&:=+%^/"-', '**', '---', 'a', 'B', 'é', '3', '[ ] ');
  const kept = (text) => text.replace(/[^\p{L}\d=+%^/<&!"]/gu, '');
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (pieces) => {
      expect(kept(shown(pieces.join('')))).toBe(kept(pieces.join('')));
    }),
    RUNS,
  );
});
