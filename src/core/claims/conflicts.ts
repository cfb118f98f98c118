// When two resources conflict.
import type { Resource } from '../../store/claims.js';
import { globTokens, intersect, type Meter } from './globs.js';

/** The part before the first wildcard. */
function stem({ kind, pattern }: Resource): string {
  return kind === 'file' || kind === 'folder' ? pattern : (pattern.split('*', 1)[0] ?? '');
}

/** A piece that every path which the resource covers contains. The store uses it to pass over most claims. */
export function needleOf(resource: Resource): string {
  // The store compares paths relative to the room, which cannot tell what lies below a folder above it.
  if (/^\/\.\.(\/|$)/.test(resource.pattern)) return '';
  if (resource.kind !== 'glob') return resource.pattern;
  // Slashes beside ** can vanish. The last long piece tends to be the one that sets a pattern apart.
  const pieces = resource.pattern.split(/\/?\*+\/?/);
  return pieces.reduce((best, piece) => (piece.length >= best.length ? piece : best));
}

/** What a pair costs before any walk, in the walk's steps. */
const STEPS_PER_PAIR = 10;

type Shape = ReturnType<typeof globTokens>;

/** One resource is compared with many, so its shapes are kept for as long as it is. */
const knownShapes = new WeakMap<Resource, Shape[]>();

function shapesOf(resource: Resource): Shape[] {
  const { kind, pattern } = resource;
  const shapes =
    knownShapes.get(resource) ??
    (kind === 'file'
      ? [[...pattern]]
      : kind === 'folder'
        ? [[...pattern], [...pattern, ...globTokens('/**', false)]]
        : [globTokens(pattern, kind === 'name')]);
  knownShapes.set(resource, shapes);
  return shapes;
}

export function conflicts(a: Resource, b: Resource, meter: Meter = { steps: 0 }): boolean {
  meter.steps += STEPS_PER_PAIR;
  if ((a.kind === 'name') !== (b.kind === 'name')) return false;
  const [stemA, stemB] = [stem(a), stem(b)];
  if (!stemA.startsWith(stemB) && !stemB.startsWith(stemA)) return false;
  // What was taken for a file is a folder after all if the other names something inside it.
  if ((a.kind === 'file' && stemB.startsWith(`${stemA}/`)) || (b.kind === 'file' && stemA.startsWith(`${stemB}/`)))
    return true;
  return shapesOf(a).some((one) => shapesOf(b).some((other) => intersect(one, other, meter)));
}
