// Bundles each way of running the program on its own, so that none loads another's code.
// The output is CommonJS, which Node starts faster than ES modules.
import { chmodSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

// `.ci/run` builds once, and sets this. Its suites overlap, so none may take dist/ away from another.
if (process.env.ALREADY_BUILT === process.cwd()) process.exit();

const entryPoints = {
  index: 'src/index.ts',
  'mcp/main': 'src/mcp/main.ts',
  'cli/main': 'src/cli/main.ts',
  'hooks/main': 'src/hooks/main.ts',
  'hooks/unaided': 'src/hooks/unaided.ts',
  'pg/main': 'src/pg/main.ts',
  'shell/main': 'src/shell/main.ts',
  // An OpenCode plugin file that is out of date imports this path, and could not say to run `setup` again without it.
  'plugin/main': 'src/clients/opencode/plugin.ts',
  'pi/main': 'src/clients/pi/extension.ts',
};

rmSync('dist', { recursive: true, force: true });
const { metafile } = await build({
  entryPoints,
  outdir: 'dist',
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  external: ['*/main.js', '*/unaided.js', 'pg-native', '@photostructure/sqlite'],
  supported: { 'dynamic-import': false },
  minify: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
});
writeFileSync('dist/package.json', '{ "type": "commonjs" }\n');
chmodSync('dist/index.js', 0o755);

const forBrowsers = {
  outdir: 'dist/web',
  bundle: true,
  loader: { '.html': 'copy', '.svg': 'copy' },
  target: ['chrome120', 'firefox121', 'safari17'],
  minify: true,
  lineLimit: 200,
  legalComments: 'none',
  metafile: true,
  logLevel: 'warning',
};
const page = await build({
  ...forBrowsers,
  entryPoints: ['web/app.tsx', 'web/app.css', 'web/index.html', 'web/icon.svg'],
});
// A module, which the page imports only when it has code to colour.
const highlighter = await build({ ...forBrowsers, entryPoints: ['web/highlight.ts'], format: 'esm' });

const bundled = Object.keys({ ...metafile.inputs, ...page.metafile.inputs, ...highlighter.metafile.inputs }).flatMap(
  (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
);
const licences = [...new Set(bundled)].sort().map((folder) => {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = (pattern) =>
    readdirSync(folder)
      .filter((file) => pattern.test(file))
      .map((file) => readFileSync(join(folder, file), 'utf8'));
  const own = texts(/^(licen[cs]e|notice)/i);
  // A few packages have their licence only as the last section of their README.
  const terms = own.length > 0 ? own : texts(/^readme/i).flatMap((text) => /^#+ licen[cs]e.*/ims.exec(text)?.[0] ?? []);
  if (terms.length === 0) throw new Error(`${name} is bundled but has no licence to ship.`);
  return [`${name} ${version}`, ...terms].join('\n\n');
});
writeFileSync('dist/THIRD-PARTY-LICENSES.txt', licences.join(`\n${'-'.repeat(80)}\n`));
