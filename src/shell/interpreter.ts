// Follows a script's flow. Where only running it would tell which way it goes, both ways count.
import type { AndOr, Case, For, If, ParsedScript, Pipeline, SyntaxNode, TestExpression, While, Word } from 'unbash';
import { OverBudget } from './budget.js';
import { followCommand, type Position, redirected, surroundings } from './commands.js';
import type { Effect } from './effects.js';
import { matcher } from './globs.js';
import { DONE, type Outcome, type Shell, subshell, UNSURE } from './program.js';
import { Scene } from './scene.js';
import { isKnown, UNKNOWN } from './unknown.js';
import { argumentsOf, plainText, textOf } from './words.js';

const DEEPEST = 200;

export async function predict(script: ParsedScript, cwd: string): Promise<Effect[]> {
  const scene = new Scene(cwd);
  const shell = { cwd: scene.start, folders: [], variables: new Map(), functions: new Map(), stopsAtFailure: false };
  try {
    await follow(script, { scene, shell, input: UNKNOWN, depth: 0, tested: false, follow });
  } catch (error) {
    if (!(error instanceof OverBudget)) throw error;
  }
  return scene.effects;
}

const joined = (first: Outcome, { ok, output }: Outcome): Outcome => ({ ok, output: first.output + output });
const negated = (outcome: Outcome): Outcome => (outcome.ok === undefined ? outcome : { ...outcome, ok: !outcome.ok });

async function inTurn(nodes: readonly SyntaxNode[], place: Position): Promise<Outcome> {
  let outcome = DONE;
  for (const node of nodes) {
    if (place.shell.leaving) break;
    outcome = joined(outcome, await follow(node, place));
  }
  return outcome;
}

/** For a part that may not run. Whatever it changes in the shell is unknown afterwards. */
async function perhaps(place: Position, part: (place: Position) => Promise<Outcome>): Promise<Outcome> {
  const [{ shell }, copy] = [place, subshell(place.shell)];
  await part({ ...place, shell: copy });
  if (copy.leaving) return UNSURE;
  if (copy.cwd !== shell.cwd) shell.cwd = UNKNOWN;
  for (const [name, value] of copy.variables)
    if (shell.variables.get(name) !== value) shell.variables.set(name, UNKNOWN);
  return UNSURE;
}

async function andOr({ commands, operators }: AndOr, place: Position): Promise<Outcome> {
  let outcome = DONE;
  for (const [at, command] of commands.entries()) {
    const needs = operators[at - 1] !== '||';
    if (place.shell.leaving || outcome.ok === !needs) continue;
    const here = { ...place, tested: place.tested || at < operators.length };
    const wasSure = outcome.ok !== undefined;
    const next = await (wasSure || needs ? follow(command, here) : perhaps(here, (maybe) => follow(command, maybe)));
    outcome = joined(outcome, wasSure || next.ok === false ? next : { ...next, ok: undefined });
  }
  return outcome;
}

async function pipeline({ commands, prefixes }: Pipeline, place: Position): Promise<Outcome> {
  const negations = prefixes.filter(({ type }) => type === 'Negation').length;
  let outcome: Outcome = { ok: true, output: place.input };
  for (const command of commands) {
    const shell = commands.length > 1 ? subshell(place.shell) : place.shell;
    outcome = await follow(command, { ...place, shell, input: outcome.output, tested: place.tested || negations > 0 });
  }
  return negations % 2 ? negated(outcome) : outcome;
}

async function branch(node: If, place: Position, from = 0): Promise<Outcome> {
  const arm = from === 0 ? node : node.elif[from - 1];
  if (!arm) return node.else ? follow(node.else, place) : DONE;
  const { ok } = await follow(arm.clause, { ...place, tested: true });
  if (ok !== undefined) return ok ? follow(arm.then, place) : branch(node, place, from + 1);
  await perhaps(place, (maybe) => follow(arm.then, maybe));
  return perhaps(place, (maybe) => branch(node, maybe, from + 1));
}

async function choose({ word, items }: Case, place: Position): Promise<Outcome> {
  const subject = await textOf(word, surroundings(place));
  /** Undefined if only running it would tell. Quotes and variables in a pattern are not followed. */
  const fits = ({ text }: Word): boolean | undefined =>
    text === '*' || (isKnown(subject) && /^[^"'$`(]{1,200}$/.test(text) ? matcher(text)(subject) : undefined);
  let isSure = true;
  for (const { pattern, body, terminator = ';;' } of items) {
    const answers = pattern.map(fits);
    if (answers.every((answer) => answer === false)) continue;
    const isLast = answers.includes(true) && terminator === ';;';
    if (isSure && isLast) return follow(body, place);
    isSure = false;
    await perhaps(place, (maybe) => follow(body, maybe));
    if (isLast) break;
  }
  return isSure ? DONE : UNSURE;
}

function endsLoop(shell: Shell): boolean {
  const { leaving } = shell;
  if (leaving === 'break' || leaving === 'continue') shell.leaving = undefined;
  return leaving !== undefined && leaving !== 'continue';
}

async function forEach(name: string, values: string[], body: SyntaxNode, place: Position): Promise<Outcome> {
  let outcome = DONE;
  for (const value of values) {
    place.shell.variables.set(name, value);
    outcome = joined(outcome, await follow(body, place));
    if (endsLoop(place.shell)) break;
  }
  return outcome;
}

async function forLoop({ name, wordlist, body }: For, place: Position): Promise<Outcome> {
  const values = wordlist ? [] : [[UNKNOWN]];
  for (const word of wordlist ?? []) values.push(await argumentsOf(word, surroundings(place)));
  return forEach(name.value, values.flat(), body, place);
}

async function whileLoop({ kind, clause, body }: While, place: Position): Promise<Outcome> {
  const first = clause.commands[0]?.command;
  const words = first?.type === 'Command' && first.name ? [first.name, ...first.args].map(plainText) : [];
  const name = /^read (?:-r )?(\w+)$/.exec(words.join(' '))?.[1];
  if (name && kind === 'while' && isKnown(place.input))
    return forEach(name, place.input.split('\n').slice(0, -1), body, { ...place, input: UNKNOWN });
  const { ok } = await follow(clause, { ...place, tested: true });
  return ok === (kind === 'until') ? DONE : perhaps(place, (maybe) => follow(body, maybe));
}

async function test(expression: TestExpression, place: Position): Promise<Outcome> {
  if (expression.type === 'TestNot' && expression.negations.length === 1)
    return negated(await test(expression.operand, place));
  if (expression.type !== 'TestUnary') return UNSURE;
  const operand = await textOf(expression.operand, surroundings(place));
  return followCommand(['test', expression.operator, operand], place);
}

async function follow(node: SyntaxNode, outer: Position): Promise<Outcome> {
  const place = { ...outer, depth: outer.depth + 1 };
  if (place.depth > DEEPEST) throw new OverBudget('The command is nested too deeply to follow.');
  const { shell, scene } = place;
  switch (node.type) {
    case 'Script':
    case 'CompoundList':
      return inTurn(node.commands, place);
    case 'Statement': {
      scene.budget.spend('commands');
      const outcome = await follow(node.command, node.background ? { ...place, shell: subshell(shell) } : place);
      if (node.background) return { ...outcome, ok: true };
      if (outcome.ok === false && shell.stopsAtFailure && !place.tested && node.command.type !== 'AndOr')
        shell.leaving = 'exit';
      return outcome;
    }
    case 'Command':
      return followCommand(node, place);
    case 'Redirected':
      return redirected(node.redirects, place, (inside) => follow(node.command, inside));
    case 'AndOr':
      return andOr(node, place);
    case 'Pipeline':
      return pipeline(node, place);
    case 'Subshell':
      return follow(node.body, { ...place, shell: subshell(shell) });
    case 'BraceGroup':
      return follow(node.body, place);
    case 'If':
      return branch(node, place);
    case 'Case':
      return choose(node, place);
    case 'For':
      return forLoop(node, place);
    case 'While':
      return whileLoop(node, place);
    case 'TestCommand':
      return test(node.expression, place);
    case 'Function':
      shell.functions.set(node.name.value, node.body);
      return DONE;
    default:
      scene.unsure = true;
      return UNSURE;
  }
}
