// The esbuild plugins that shorten start-up, which the hook command pays after every tool call.

/** Loads a built-in module when one of its functions is first called. Most runs never call one. */
export const lazyBuiltins = {
  name: 'lazy-builtins',
  setup(build) {
    build.onResolve(
      { filter: /^node:(child_process|crypto|zlib|fs\/promises|stream\/promises)$/ },
      ({ path, namespace, importer }) =>
        namespace === 'lazy' || /node_modules|src[\\/]http/.test(importer)
          ? { path, external: true }
          : { path, namespace: 'lazy' },
    );
    build.onLoad({ filter: /./, namespace: 'lazy' }, async ({ path }) => {
      const names = Object.entries(await import(path)).filter(
        ([name, value]) => typeof value === 'function' && /^(?!default$)[a-z]/.test(name),
      );
      return {
        contents: names
          .map(([name]) => `export const ${name} = (...args) => require("${path}").${name}(...args);`)
          .join('\n'),
      };
    });
  },
};

/**
 * Loads the SQLite driver's binary directly, which is 8 ms quicker than its own search for one.
 * Where that fails, as with musl or a build from source, the package does it.
 */
export const directSqlite = {
  name: 'direct-sqlite',
  setup(build) {
    build.onResolve({ filter: /^@photostructure\/sqlite$/ }, ({ path, namespace }) =>
      namespace === 'direct' ? { path, external: true } : { path, namespace: 'direct' },
    );
    build.onLoad({ filter: /./, namespace: 'direct' }, ({ path }) => ({
      contents: `
        function load() {
          try {
            const file = "/${path}/prebuilds/" + process.platform + "-" + process.arch + "/@photostructure+sqlite.glibc.node";
            const binary = { exports: {} };
            process.dlopen(binary, require.main.paths.map((folder) => folder + file).find(require("node:fs").existsSync));
            return binary.exports;
          } catch {
            return require("${path}");
          }
        }
        export const { DatabaseSync } = load();`,
    }));
  },
};

/** Leaves out the SDK's copy of ajv. Its low-level server needs that only for elicitation, which we do not use. */
export const noSchemaValidator = {
  name: 'no-schema-validator',
  setup(build) {
    build.onResolve({ filter: /^@modelcontextprotocol\/server\/_shims$/ }, ({ path }) => ({
      path,
      namespace: 'shims',
    }));
    build.onLoad({ filter: /./, namespace: 'shims' }, () => ({
      contents: `
        export const process = globalThis.process;
        export class DefaultJsonSchemaValidator {
          getValidator() {
            throw new Error("No JSON Schema validator is bundled. See scripts/start-up.mjs.");
          }
        }`,
    }));
  },
};
