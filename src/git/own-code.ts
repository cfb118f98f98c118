// The ways besides installed packages by which a command in a scratch copy could reach the checkout's code or output.
import { cpSync, existsSync, mkdirSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { Refusal } from '../base/errors.js';
import { isRecord, namesIn, parseJson, peek, statOf } from '../base/files.js';
import { isWithin, realPath, upwards } from '../base/paths.js';
import { visible } from '../base/text.js';
import { userEnvironment } from './as-user.js';
import type { Relocation } from './relocation.js';
import { addInstalled, isPythonEnvironment, link, relocateText } from './scratch-installs.js';

export interface Site {
  /** The checkout's, and the copy's. */
  top: string;
  copy: string;
  scratch: string;
  relocation: Relocation;
  /** The copy's tracked files and links, from its top. */
  files: string[];
  links: string[];
  /** Those of the files that are executable. */
  programs: string[];
}

const named = ({ files }: Site, name: RegExp): string[] => files.filter((path) => name.test(path));

/** A link is to lead where it does in the checkout, except that the copy stands for the checkout. */
function redirectLinks({ top, copy, relocation, links }: Site): void {
  for (const path of links.filter((one) => statOf(join(copy, one))?.isSymbolicLink())) {
    const file = join(copy, path);
    const written = readlinkSync(file);
    if (!isAbsolute(written) && isWithin(copy, resolve(dirname(file), written))) continue;
    const target = realPath(resolve(top, dirname(path), written));
    rmSync(file);
    link(relocation.path(target) ?? target, file, target);
  }
}

const SCRIPT = /(^|\/)(package\.json|(GNU)?[Mm]akefile|[Jj]ustfile|conftest\.py)$|\.(sh|bash|mk|bat|cmd|ps1)$/;

/** One that spells out the checkout's path would run its code. */
function redirectScripts(site: Site): void {
  for (const path of new Set([...site.programs, ...named(site, SCRIPT)]))
    relocateText(join(site.copy, path), site.relocation);
}

/** Cargo, Go and Python name dependencies by their folders. Those beside the checkout are put beside the copy. */
function linkNeighbours(site: Site): void {
  const { top, copy, scratch, relocation } = site;
  for (const manifest of named(site, /(^|\/)(Cargo\.toml|pyproject\.toml|go\.mod|go\.work)$/)) {
    const paths = peek(join(copy, manifest))?.matchAll(/^[^#\n]*?\bpath\s*=\s*["']([^"'\n]+)|=>\s*([./]\S+)/gm) ?? [];
    for (const [, inToml, path = inToml ?? ''] of paths) {
      const [real, here] = [realPath(resolve(top, dirname(manifest), path)), resolve(copy, dirname(manifest), path)];
      if (isWithin(copy, here) || !existsSync(real)) continue;
      const isOwn = relocation.path(real) !== undefined;
      if (isAbsolute(path) ? isOwn : !isWithin(scratch, here))
        throw new Refusal(
          'conflict',
          visible(`${manifest} names ${path}, which cannot be made to lead to the right place from a copy.`),
          `Nothing was run. Use ${isOwn ? 'a relative' : 'an absolute'} path there.`,
        );
      if (isAbsolute(path)) continue;
      // The whole neighbour, whose own workspace may be needed.
      const steps = relative(copy, here).split(sep);
      const start = steps.slice(0, steps.lastIndexOf('..') + 2).join(sep);
      const neighbour = realPath(resolve(top, start));
      if (!statOf(resolve(copy, start))) link(relocation.path(neighbour) ?? neighbour, resolve(copy, start));
    }
  }
}

/** pnpm and Yarn install a `file:` or injected dependency as a snapshot of its folder. It is made again from the copy's. */
function renewSnapshots(site: Site): void {
  const packages = named(site, /(^|\/)package\.json$/).flatMap((path) => {
    const manifest = parseJson(peek(join(site.copy, path)));
    return isRecord(manifest) && !path.includes('node_modules/')
      ? { folder: dirname(join(site.copy, path)), manifest }
      : [];
  });
  for (const { folder, manifest } of packages) {
    const lists = [manifest.dependencies, manifest.devDependencies, manifest.optionalDependencies].filter(isRecord);
    for (const [name, range] of lists.flatMap((list) => Object.entries(list))) {
      const [, kind, path = ''] = /^(file|workspace):(.*)/.exec(String(range)) ?? [];
      const own =
        kind &&
        packages.find((one) =>
          kind === 'file' ? one.folder === resolve(folder, site.relocation.text(path)) : one.manifest.name === name,
        );
      if (!own) continue;
      const installed = [...upwards(folder, site.copy)].map((up) => join(up, 'node_modules', name)).find(existsSync);
      const snapshot = installed && realPath(installed);
      if (!snapshot || !isWithin(site.copy, snapshot) || !snapshot.includes(`${sep}node_modules${sep}`)) continue;
      const contents = (of: string): string[] => namesIn(of).filter((one) => one !== 'node_modules' && one !== '.git');
      for (const one of contents(snapshot)) rmSync(join(snapshot, one), { recursive: true });
      for (const one of contents(own.folder)) cpSync(join(own.folder, one), join(snapshot, one), { recursive: true });
    }
  }
}

/** For a Python whose environment is not copied, such as conda's, Poetry's or the system's. It runs after the `.pth` files. */
const siteCustomize = (moves: Relocation['moves']): string => `import json, os, sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec, spec_from_file_location

MOVES = json.loads(${JSON.stringify(JSON.stringify(moves))})

def moved(path):
    real = os.path.realpath(path)
    for old, new in MOVES:
        if real == old or real.startswith(old + os.sep):
            return new + real[len(old):]
    return path

class MovedFinder:
    def __init__(self, finder):
        self.finder = finder

    def __getattr__(self, name):
        return getattr(self.finder, name)

    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        if not spec or not spec.origin or moved(spec.origin) == spec.origin:
            return spec
        return spec_from_file_location(name, moved(spec.origin)) if os.path.exists(moved(spec.origin)) else None

sys.path[:] = map(moved, sys.path)
sys.meta_path[:] = [MovedFinder(one) if "editable" in one.__module__ else one for one in sys.meta_path]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        for table in (getattr(module, "NAMESPACES", {}), getattr(module, "MAPPING", {})):
            for key, value in table.items():
                table[key] = moved(value) if isinstance(value, str) else list(map(moved, value))

ours = lambda folder: os.path.basename(folder) == os.path.basename(os.path.dirname(__file__))
hidden = PathFinder.find_spec("sitecustomize", [folder for folder in sys.path if not ours(folder)])
if hidden:
    hidden.loader.exec_module(module_from_spec(hidden))
`;

/** A shared target folder would mix the two builds: Cargo tells them apart by neither path nor content. */
function cargoSettings({ copy }: Site, env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const configs = [env.CARGO_HOME ?? join(homedir(), '.cargo'), join(copy, '.cargo')].flatMap((folder) =>
    ['config.toml', 'config'].map((name) => ({ folder, text: peek(join(folder, name)) ?? '' })),
  );
  const leaves = (key: string, variables: string[]): boolean =>
    variables.some((name) => env[name] && !isWithin(copy, resolve(copy, env[name]))) ||
    configs.some(({ folder, text }) => {
      const value = new RegExp(`^[^#\\n]*\\b${key}\\s*=\\s*["']([^"']+)`, 'm').exec(text)?.[1];
      return value !== undefined && !isWithin(copy, resolve(dirname(folder), value));
    });
  const target = join(copy, 'target');
  return {
    ...(leaves('target-dir', ['CARGO_TARGET_DIR', 'CARGO_BUILD_TARGET_DIR']) && { CARGO_TARGET_DIR: target }),
    ...(leaves('build-dir', ['CARGO_BUILD_BUILD_DIR']) && { CARGO_BUILD_BUILD_DIR: target }),
  };
}

/** Makes the project's own code resolve to the copy, or refuses. Returns the environment for a command there. */
export async function confine(site: Site): Promise<NodeJS.ProcessEnv> {
  const { top, copy, scratch, relocation } = site;
  const furnishing = { relocation, isSealed: true };
  redirectLinks(site);
  redirectScripts(site);
  linkNeighbours(site);
  renewSnapshots(site);
  // Node looks in the folders above, as from a worktree that lies inside the main one.
  const above = [...upwards(dirname(top))].map((folder) => join(folder, 'node_modules')).find(existsSync);
  if (above && named(site, /(^|\/)package\.json$/).length > 0 && !existsSync(join(copy, 'node_modules')))
    await addInstalled(above, join(dirname(copy), 'node_modules'), furnishing);
  const hasPython = named(site, /\.py$/).length > 0;
  // An installer in the copy would point an environment outside it at the copy for good.
  for (const name of hasPython ? ['VIRTUAL_ENV', 'UV_PROJECT_ENVIRONMENT'] : []) {
    const folder = process.env[name];
    if (folder && isPythonEnvironment(folder) && !existsSync(relocation.path(realPath(folder)) ?? ''))
      await addInstalled(folder, join(scratch, name, basename(folder)), furnishing);
  }
  const env = userEnvironment();
  for (const [name, value = ''] of Object.entries(env))
    if (!/^(HOME|USERPROFILE|AGENT_MESSAGING_\w+)$/.test(name)) env[name] = relocation.text(value);
  if (hasPython) {
    const folder = join(scratch, 'agent-messaging-python');
    mkdirSync(folder);
    writeFileSync(join(folder, 'sitecustomize.py'), siteCustomize(relocation.moves));
    env.PYTHONPATH = [folder, env.PYTHONPATH].filter(Boolean).join(delimiter);
  }
  return { ...env, ...cargoSettings(site, env) };
}
