// Programs that the tests need and Debian lacks. They come from conda-forge, unless the machine has them.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findOnPath } from '../../src/base/programs.js';

const FOLDER = fileURLToPath(new URL('../../node_modules/.cache/conda', import.meta.url));

function installed(spec, program) {
  const prefix = join(FOLDER, program);
  const path = join(prefix, 'bin', program);
  if (existsSync(path)) return path;
  if (!findOnPath('micromamba'))
    throw new Error(`This needs ${spec}. Install it, or install micromamba, which will fetch it.`);
  execFileSync('micromamba', ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', spec], { stdio: 'inherit' });
  return path;
}

export const program = (name, spec = name) => findOnPath(name) ?? installed(spec, name);

/** For the clients that do not run on Node 20. */
export const node22 = () =>
  Number.parseInt(process.versions.node, 10) >= 22 ? process.execPath : installed('nodejs=22', 'node');
