import { buildReleases } from '../../test/released/support/prepare.js';
import { CHECKOUT, RELEASES } from '../../test/released/support/releases.js';
import type { Model } from '../day/model.js';
import { type Outcome, playDay } from '../day/play.js';
import { writeDay } from '../day/script.js';
import { atMost, inWorld, type Row, type Scenario } from '../support/scenario.js';

const BASELINE = '4aa2ca0';
const TARGET = 0.5;

type Statistic = (models: Model[]) => number;

const meanOf =
  (count: (model: Model) => number): Statistic =>
  (models) =>
    models.reduce((sum, model) => sum + count(model), 0) / models.length;
const mean = meanOf(({ characters }) => characters);
const worst: Statistic = (models) => Math.max(...models.map(({ characters }) => characters));

function delivery(build: string, { delivered, sent }: Outcome): Row {
  return {
    measure: `Mail delivered, ${build}`,
    value: `${delivered} of ${sent}`,
    target: 'all',
    met: delivered === sent,
  };
}

async function run(): Promise<Row[]> {
  const steps = writeDay();
  buildReleases();
  const builds = [CHECKOUT, RELEASES.find(({ name }) => name === BASELINE).folder];
  const days = builds.map((build) => inWorld((world) => playDay(world, build, steps)));
  // If one fails, the other must still remove its home and processes.
  await Promise.allSettled(days);
  const [now, before] = await Promise.all(days);
  const both = (measure: string, statistic: Statistic): Row => ({
    measure,
    value: [now, before].map(({ models }) => Math.round(statistic(models)).toLocaleString('en')).join(' and '),
  });
  const sources = new Set([...now.models, ...before.models].flatMap((model) => [...model.sources.keys()]));
  const ratios = now.models.map(({ characters }, agent) => characters / before.models[agent].characters);
  return [
    both(`Characters for a model, this build and ${BASELINE}: mean`, mean),
    ...[...sources].sort().map((source) =>
      both(
        `  ${source}`,
        meanOf((model) => model.sources.get(source) ?? 0),
      ),
    ),
    both('The model that got the most', worst),
    atMost(`This build against ${BASELINE}: mean`, mean(now.models) / mean(before.models), TARGET),
    atMost('The model with the worst ratio', Math.max(...ratios), TARGET),
    delivery('this build', now),
    delivery(BASELINE, before),
  ];
}

export const day: Scenario = {
  name: 'day',
  about: `the characters that we put into each model in a working day of 8 agents, against ${BASELINE}`,
  run,
};
