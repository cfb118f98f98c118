/** Each layer with those that it may import, besides itself. */
const LAYERS = {
  base: [],
  git: ['base'],
  shell: ['base', 'git'],
  pg: [],
  store: ['base', 'pg'],
  journal: ['base', 'git', 'store'],
  core: ['base', 'git', 'shell', 'store', 'journal'],
  render: ['base', 'core'],
  clients: ['base'],
  hooks: ['base', 'core', 'render', 'clients'],
  setup: ['base', 'core', 'render', 'clients', 'hooks'],
  mcp: ['base', 'core', 'render', 'clients', 'hooks'],
  http: ['base', 'core', 'render', 'clients', 'mcp'],
  cli: ['base', 'core', 'render', 'clients', 'hooks', 'setup', 'http'],
};

/** The folders of src/core. Each may import those before it. */
const CONCEPTS = [
  'rooms',
  'config',
  'messages',
  'agents',
  'archive',
  'mail',
  'claims',
  'guard',
  'work',
  'tasks',
  'pins',
  'upkeep',
  'connections',
  'views',
];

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
    ...CONCEPTS.map((concept, index) => ({
      name: `concept-${concept}`,
      severity: 'error',
      from: { path: `^src/core/${concept}/` },
      to: { path: '^src/core/.+/', pathNot: `^src/core/(${CONCEPTS.slice(0, index + 1).join('|')})/` },
    })),
    {
      name: 'unlisted-concept',
      severity: 'error',
      from: { path: '^src/core/.+/', pathNot: `^src/core/(${CONCEPTS.join('|')})/` },
      to: {},
    },
    {
      name: 'core-root-takes-only-types',
      severity: 'error',
      from: { path: '^src/core/[^/]+$' },
      to: { path: '^src/core/.+/', dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'one-client-only-through-the-list',
      severity: 'error',
      from: { path: '^src/', pathNot: '^src/clients/(index\\.ts$|[^/]+/)' },
      to: { path: '^src/clients/[^/]+/' },
    },
    {
      name: 'engines-only-behind-the-store',
      severity: 'error',
      from: { path: '^src/', pathNot: '^src/(store|journal)/' },
      to: { path: '^src/store/(sqlite|postgres)/' },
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
      from: { pathNot: '^src/store/sqlite/database' },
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
