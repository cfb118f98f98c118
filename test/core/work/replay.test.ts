import { test } from 'vitest';
import { PLAYS, replay } from './replay.js';

const RUNS = [
  ["one removes lines of another's new file", '63b9ea6'],
  ['one writes a bracket where another had removed one', '86a1c01'],
  ["one takes part of another's change back", '53a9637'],
];

test.for(RUNS.flatMap(([name, last]) => Object.keys(PLAYS).map((play) => [name, play, last])))(
  'three real commits are told apart when %s: %s',
  async ([, play, last]) => void (await replay(last, play)),
);
