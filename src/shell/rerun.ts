// The part of a command that `try` could run in a scratch copy, from its text alone.
import { resolve } from 'node:path';
import type { Command, ParsedScript, PipelineNode } from 'unbash';
import { nativePath } from '../base/paths.js';
import type { Rerun } from './effects.js';
import { BUILTINS } from './programs/builtins.js';
import { programNamed } from './programs/index.js';
import { survey } from './survey.js';
import { parseScript } from './syntax.js';
import { isKnown } from './unknown.js';
import { plainText } from './words.js';

const STASH = /^git stash( push)?( (-[uq]+|--include-untracked|--quiet|(-m|--message) \S+))*$/;
const POP = /^git stash (pop|apply)( (-q|--quiet|--index))*$/;
const PACKAGES =
  /^((npm|pnpm|yarn|bun|cargo|poetry|uv|(uv |python3? -m )?pip3?) (install|i|ci|add|remove|rm|uninstall|update|upgrade|sync|link|publish|version)|go get)( |$)/;
/** Through these a command could reach the checkout itself. */
const ELSEWHERE = /~|\$\{?(HOME|OLDPWD)\b/;

function commandIn(step: PipelineNode | undefined): Command | undefined {
  const first = step?.type === 'Pipeline' ? step.commands[0] : step;
  return first?.type === 'Command' ? first : undefined;
}

function wordsOf(step: PipelineNode | undefined): string[] {
  const command = commandIn(step);
  return command?.name ? [command.name, ...command.args].map(plainText) : [];
}

const lineOf = (step: PipelineNode): string =>
  wordsOf(step)
    .map((word) => word.replace(/\s/g, '_'))
    .join(' ');

const changes = ([name = '', ...args]: string[]): boolean => programNamed(name)?.nature(args, '') === 'changes';
/** A scratch copy is a repository of its own, so git would not do there what was meant. */
const changesWithGit = (words: string[]): boolean =>
  words[0] === 'git' && (words.includes('push') || programNamed('git')?.nature(words.slice(1), '') !== 'reads');

/** In a scratch copy this would be lost, or would publish something other than the checkout. */
const changesPackages = (words: string[]): boolean => PACKAGES.test(words.join(' '));

const needsCheckout = (words: string[]): boolean => changesWithGit(words) || changesPackages(words);

/** Whether it may build or test the project, so that a peer's work could make it fail. */
export function mayRunProject(words: string[]): boolean {
  const [name = '', ...args] = words;
  const isUnknown = !isKnown(name) || (programNamed(name)?.nature(args, '') ?? 'unknown') === 'unknown';
  return isUnknown && name !== 'git' && !changesPackages(words);
}

/** It may be the edit that comes before the tests. */
function edits(step: PipelineNode): boolean {
  const { commands, scripts } = survey(step);
  return scripts.some(isKnown) || commands.some((words) => changes(words) || needsCheckout(words));
}

const setsVariables = (step: PipelineNode): boolean =>
  step.type === 'Command' && (!step.name || ['export', 'source', '.'].includes(plainText(step.name)));

/** The index of the first step to run again, and of the one after the last. */
function spanOf(steps: PipelineNode[], why: 'stash' | 'failure'): [number, number] | undefined {
  if (why === 'failure') {
    const start = steps.findLastIndex(edits) + 1;
    const first = steps.findIndex((step, at) => at >= start && wordsOf(step)[0] !== 'cd');
    return first < 0 ? undefined : [first, steps.length];
  }
  const stash = steps.findIndex((step) => STASH.test(lineOf(step)));
  const pop = steps.findIndex((step, at) => at > stash && POP.test(lineOf(step)));
  return stash < 0 || pop < 0 ? undefined : [stash + 1, pop];
}

/** For `stash`, what runs between a stash and its pop. For `failure`, what runs after the command's last edit. */
export function rerunOf(text: string, script: ParsedScript, cwd: string, why: 'stash' | 'failure'): Rerun | undefined {
  const steps = script.commands.flatMap(({ command }) => (command.type === 'AndOr' ? command.commands : command));
  const [from = 0, to = 0] = spanOf(steps, why) ?? [];
  const [first, last, earlier] = [steps[from], steps[to - 1], steps.slice(0, from)];
  if (!first || !last || from >= to) return undefined;
  const parts = [...earlier.filter(setsVariables), { pos: first.pos, end: last.end }];
  const line = parts.map(({ pos, end }) => text.slice(pos, end)).join(' && ');
  const moves = earlier.flatMap((step) => (wordsOf(step)[0] === 'cd' ? (wordsOf(step)[1] ?? '~') : []));
  const parsed = /<</.test(line) || ELSEWHERE.test([line, ...moves].join(' ')) ? undefined : parseScript(line);
  if (!parsed || !moves.every(isKnown)) return undefined;
  const { nature, commands, leavesJob } = survey(parsed);
  if (nature === 'reads' && why === 'failure') return undefined;
  if (leavesJob || commands.some(needsCheckout)) return undefined;

  const folder = resolve(cwd, ...moves.map((move) => nativePath(move)));
  const words = wordsOf(first);
  const isPlain = line === words.join(' ') && /^[\w@%+=:,./ -]+$/.test(line) && !/^(source|\.)$/.test(words[0] ?? '');
  if (isPlain && !Object.hasOwn(BUILTINS, words[0] ?? '')) return { folder, words };
  return process.platform === 'win32' ? undefined : { folder, words: ['bash', '-c', line] };
}
