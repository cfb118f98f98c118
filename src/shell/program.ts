// What the interpreter and the programs that it knows have in common.
import type { CommandNode, CompoundList } from 'unbash';
import type { Scene } from './scene.js';
import { UNKNOWN } from './unknown.js';

/** What a subshell gets a copy of. */
export interface Shell {
  cwd: string;
  /** Those of `pushd`. */
  folders: string[];
  variables: Map<string, string>;
  functions: Map<string, CommandNode | CompoundList>;
  /** After `set -e`. */
  stopsAtFailure: boolean;
  /** Set while the commands after one of these are skipped. */
  leaving?: 'exit' | 'return' | 'break' | 'continue' | undefined;
}

export const subshell = (shell: Shell): Shell => ({
  ...shell,
  folders: [...shell.folders],
  variables: new Map(shell.variables),
  functions: new Map(shell.functions),
});

export interface Outcome {
  /** Undefined if only running it would tell. */
  ok: boolean | undefined;
  output: string;
}

export const DONE: Outcome = { ok: true, output: '' };
export const FAILED: Outcome = { ok: false, output: '' };
export const UNSURE: Outcome = { ok: undefined, output: UNKNOWN };
export const SUCCEEDED: Outcome = { ok: true, output: UNKNOWN };
export const printed = (lines: string[], end = '\n'): Outcome => ({
  ok: true,
  output: lines.map((line) => line + end).join(''),
});

export interface Call {
  args: string[];
  /** Standard input. */
  input: string;
  shell: Shell;
  scene: Scene;
  follow(inner: Inner, shell: Shell): Promise<Outcome>;
}

/** What a program such as `sudo` or `bash -c` runs. */
export type Inner = { words: string[] } | { script: string; windows?: boolean };

export type Nature = 'reads' | 'unknown' | 'changes';

export interface Program {
  /** From the text alone. */
  nature(args: string[], input: string): Nature | Inner;
  /** Records in the scene what the program would do. Nothing is run. */
  predict?(call: Call): Outcome | Promise<Outcome>;
}

export type Predict = NonNullable<Program['predict']>;

export const reader = (predict: Predict): Program => ({ nature: () => 'reads', predict });
export const changer = (predict: Predict): Program => ({ nature: () => 'changes', predict });
