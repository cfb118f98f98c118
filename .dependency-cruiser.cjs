/** Each layer with those that it may import, besides itself. */
const LAYERS = {
  base: [],
  git: ['base'],
  pg: [],
  store: ['base', 'pg'],
  core: ['base', 'git', 'store'],
  render: ['base', 'core'],
  clients: ['base'],
  hooks: ['base', 'core', 'render', 'clients'],
  plugin: ['base', 'clients'],
  setup: ['base', 'core', 'render', 'clients', 'hooks'],
  mcp: ['base', 'core', 'render', 'clients', 'hooks'],
  http: ['base', 'core', 'render', 'clients', 'mcp'],
  cli: ['base', 'core', 'render', 'clients', 'hooks', 'setup', 'http'],
};

module.exports = {
  forbidden: [
    ...Object.entries(LAYERS).map(([layer, below]) => ({
      name: `layer-${layer}`,
      severity: 'error',
      from: { path: `^src/${layer}/` },
      to: { path: '^src/', pathNot: `^src/(${[layer, ...below].join('|')})/` },
    })),
    {
      name: 'unlisted-layer',
      severity: 'error',
      from: { path: '^src/.+/', pathNot: `^src/(${Object.keys(LAYERS).join('|')})/` },
      to: {},
    },
    { name: 'no-cycles', severity: 'error', from: { path: '^src/' }, to: { circular: true } },
    { name: 'unresolved', severity: 'error', from: { path: '^src/' }, to: { couldNotResolve: true } },
    {
      name: 'sdk-only-in-mcp',
      severity: 'error',
      from: { pathNot: '^src/mcp/' },
      to: { path: '@modelcontextprotocol' },
    },
    {
      name: 'one-sqlite-driver-file',
      severity: 'error',
      from: { pathNot: '^src/store/sqlite/connection' },
      to: { path: '@photostructure/sqlite' },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsConfig: { fileName: 'tsconfig.json' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
