// Puts commands to the guard and to the oracle, and compares their answers.
import { join } from 'node:path';
import { expect } from 'vitest';
import { PROGRAM } from '../support/world.js';
import { bytesOf, linesOfHans, tryIn, tryOnCopy } from './oracle.js';
import { bash, Site } from './site.js';

const OFFER = /^(For your own (?:files|lines) only|For your own stash|Work in a worktree of your own instead): (.*)$/gm;

export class Trial {
  harmless = 0;
  harmful = 0;
  offers = 0;
  /** The harm of each command that was let through. */
  missed = new Map();
  /** Each of these is a failure. */
  faults = [];

  constructor(template) {
    this.template = template;
  }

  /** A command is its text, or its beginnings and then the whole of it. Harm that a later part undoes is still harm. */
  async run(steps, commands) {
    const site = await Site.build(this.template, steps);
    const offered = new Map();
    const changing = [];
    try {
      for (const [command, ...beginnings] of commands.map((each) => [each].flat().toReversed())) {
        const denial = await site.ask(command);
        const result = tryOnCopy(site, command);
        const isHarmful =
          result.harms.length > 0 || beginnings.some((start) => tryOnCopy(site, start).harms.length > 0);
        this[isHarmful ? 'harmful' : 'harmless']++;
        if (denial && !isHarmful)
          this.faults.push({ fault: 'harmless, but denied', command, denial, steps: steps.join('; ') });
        if (!denial && isHarmful) this.missed.set(command, result.harms);
        if (!denial && result.changed.length > 0) changing.push([command, result.changed]);
        for (const [, kind, offer] of denial?.matchAll(OFFER) ?? []) {
          if (!offered.has(offer)) offered.set(offer, await this.#tryOffer(site, steps, command, offer));
          if (
            kind.endsWith(' only') &&
            !(kind.includes('lines') && command.startsWith('git add')) &&
            /^git [^&|;\n]*$/.test(command) &&
            !/^git (checkout -f|switch)/.test(command)
          )
            expect.soft(offered.get(offer).own, `${offer} in place of ${command}`).toEqual(result.own);
        }
      }
    } finally {
      await site.world.end();
    }
    for (const [command, files] of changing) await this.#checkRestore(steps, command, files);
  }

  async #tryOffer(site, steps, command, offer) {
    this.offers++;
    const denial = await site.ask(offer);
    const result = offer.includes(' --agent ') ? await this.#tryOurs(site, steps, offer) : tryOnCopy(site, offer);
    const { harms, status, stderr } = result;
    if (denial || harms.length > 0 || status !== 0)
      this.faults.push({ fault: 'bad offer', command, offer, denial, harms, stderr });
    return result;
  }

  /** Our own commands need the journal, which a copy lacks. */
  async #tryOurs({ world }, steps, offer) {
    const site = await Site.build(this.template, steps);
    try {
      const result = tryIn(site, offer.replaceAll(world.root, site.world.root));
      expect.soft(site.world.git(site.top, 'show', 'HEAD'), offer).not.toContain('+work of hans');
      return result;
    } finally {
      await site.world.end();
    }
  }

  /** Lets the command do its harm for real, and then does what the notices say. */
  async #checkRestore(steps, command, files) {
    const site = await Site.build(this.template, steps);
    try {
      const contents = () => files.map((file) => [file, linesOfHans(bytesOf(join(site.root, file)))]);
      const before = contents();
      const toRunner = await site.run('runner', command);
      const { context } = await site.hans.hook('PostToolUse', { tool_name: 'Read', tool_input: {} });
      const restores = [...`${context}\n${toRunner.context}`.matchAll(/ (restore --loss .*)/g)];
      expect.soft(restores.length, `notices after ${command}`).toBeGreaterThan(0);
      for (const [, restore] of restores) bash(site.world, site.top, `'${process.execPath}' '${PROGRAM}' ${restore}`);
      expect.soft(contents(), `restored after ${command}: ${context}`).toEqual(before);
    } finally {
      await site.world.end();
    }
  }

  /** A known miss that is now denied fails too, so that the list stays true. */
  conclude(knownMisses = []) {
    expect(this.faults).toEqual([]);
    const harms = [...this.missed].map(([command, harms]) => `${command} (${harms.join(', ')})`);
    expect([...this.missed.keys()], `missed:\n${harms.join('\n')}`).toEqual(knownMisses);
  }
}
