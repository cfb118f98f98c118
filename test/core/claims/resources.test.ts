import { symlinkSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { actionOf, editedFiles } from '../../../src/clients/actions.js';
import { claude } from '../../../src/clients/claude/hooks.js';
import { conflicts, needleOf } from '../../../src/core/claims/conflicts.js';
import { fileResource, parseResources } from '../../../src/core/claims/resources.js';
import { locate } from '../../../src/core/rooms/places.js';
import { test } from '../../support/test.js';

test.for([
  ['src/a.ts', './src//x/../a.ts', true],
  ['src', 'src/deep/a.ts', true],
  ['src/**/*.ts', 'src/a.ts', true],
  ['src/*/index.*', '**/api/*.ts', true],
  ['**/*.ts', 'new-folder', true],
  ['next.js', 'next.js/*.md', true],
  ['site.io', '**/*.css', true],
  [' task:a', 'task:a', true],
  ['link.ts', 'target.ts ', true],
  ['.', 'a.md', true],
  ['Größe.md', 'gro\u0308ße.MD', true],
  ['app/[id]/page.tsx', 'app/*/page.tsx', true],
  ['task:*', 'task:ui/login', true],
  ['src', 'src2/a.ts', false],
  ['src/*.ts', 'src/deep/a.ts', false],
  ['**/*.ts', '**/*.css', false],
  ['**/*.ts', 'docs/new.md', false],
  ['**/*.ts', 'Makefile', false],
  ['app/[id]/page.tsx', 'app/i/page.tsx', false],
  ['a?.ts', 'ab.ts', false],
  ['**', 'task:login', false],
  ['port:3000', 'port:30000', false],
  ['./task:login', 'task:login', false],
])('%j and %j conflict: %s', ([one, other, expected], { world }) => {
  writeFileSync(`${world.project}/Makefile`, '');
  symlinkSync('target.ts', `${world.project}/link.ts`);
  const [a, b] = [one, other].map((text) => parseResources(locate(world.project, '/'), [text])[0]);
  expect([conflicts(a, b), conflicts(b, a)]).toEqual([expected, expected]);
});

/** A resource that covers the path by construction, so that no matcher of ours is trusted. */
function covering(segments) {
  const blurred = (name) =>
    fc
      .tuple(fc.nat(name.length), fc.nat(name.length))
      .map(([from, length]) => `${name.slice(0, from)}*${name.slice(from + length)}`);
  const parts = fc.tuple(...segments.map((name) => fc.oneof(fc.constant(name), blurred(name))));
  const cut = fc.nat(segments.length - 1);
  return fc.oneof(
    parts.map((names) => names.join('/')),
    fc.tuple(parts, cut, cut).map(([names, from, length]) => names.toSpliced(from, length, '**').join('/')),
    cut.map((depth) => ['.', ...segments.slice(0, depth)].join('/')),
    fc.tuple(parts, cut).map(([names, depth]) => `${['.', ...names.slice(0, depth)].join('/')}/`),
  );
}

test('two resources that both match some path are never both granted', async ({ sim, world }) => {
  const [hans, friedrich] = [await sim.agent(), await sim.agent()];
  const folder = fc.constantFrom('a', 'ab', 'src', '[id]', 'two words', '-x', '語', 'new\nline');
  const path = fc
    .tuple(fc.array(folder, { maxLength: 3 }), fc.constantFrom('a', 'a.ts', 'ab.test.ts', '.env'))
    .map(([folders, file]) => [...folders, file]);
  const cases = path.chain((segments) =>
    fc.tuple(fc.constant(segments.join('/')), covering(segments), covering(segments)),
  );
  const property = fc.asyncProperty(cases, async ([file, one, other]) => {
    await hans.call('claim', { resources: [one] });
    expect((await friedrich.raw('claim', { resources: [other] })).text).toContain('Hans has claimed');
    await hans.call('release');
    const [held] = parseResources(locate(world.project, '/'), [one]);
    expect([conflicts(held, fileResource(file)), fileResource(file).pattern.includes(needleOf(held))]).toEqual([
      true,
      true,
    ]);
  });
  await fc.assert(property, { seed: 5, numRuns: 1000 });
});

test('a patch names every file that it adds, changes, moves or deletes', () => {
  const patch = [
    '*** Begin Patch',
    '*** Add File: a b.ts',
    '+*** Delete File: text',
    '*** Update File: old.ts',
    '*** Move to: new.ts',
    '@@',
    '*** Delete File: gone.ts',
    '*** End Patch',
  ].join('\r\n');
  for (const input of [{ command: patch }, { command: ['apply_patch', patch] }, { patchText: patch }]) {
    expect(editedFiles(input)).toEqual(['a b.ts', 'old.ts', 'new.ts', 'gone.ts']);
  }
  expect(actionOf(claude, 'Read', { file_path: 'a.ts' })).toEqual({ kind: 'other' });
});
