import { figure } from '../../src/base/text.js';
import type { World } from '../../test/support/world.js';
import type { Model } from '../day/model.js';
import { playDay } from '../day/play.js';
import { writeDay } from '../day/script.js';
import { inWorld, type Row, type Scenario } from '../support/scenario.js';

async function measure(world: World): Promise<Row[]> {
  const { models, sent, delivered } = await playDay(world, writeDay());
  const mean = (count: (model: Model) => number): string =>
    figure(Math.round(models.reduce((sum, model) => sum + count(model), 0) / models.length));
  const sources = new Set(models.flatMap((model) => [...model.sources.keys()]));
  return [
    { measure: 'Characters for a model, mean', value: mean(({ characters }) => characters) },
    ...[...sources].sort().map((source) => ({
      measure: `  ${source}`,
      value: mean((model) => model.sources.get(source) ?? 0),
    })),
    { measure: 'The model that got the most', value: figure(Math.max(...models.map(({ characters }) => characters))) },
    { measure: 'Mail delivered', value: `${delivered} of ${sent}`, target: 'all', met: delivered === sent },
  ];
}

export const day: Scenario = {
  name: 'day',
  about: 'the characters that we put into each model in a working day of 8 agents',
  run: () => inWorld(measure),
};
