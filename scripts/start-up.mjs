// The esbuild plugins that shorten start-up, which the hook command pays after every tool call.
import { readFileSync, writeFileSync } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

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

/**
 * Ships the hook's bundle with its bytecode, since compiling is half of the hook's own time.
 * Bytecode fits only the Node that made it. Any other loads the bundle as usual.
 */
export const hookBytecode = {
  name: 'hook-bytecode',
  setup(build) {
    const [head, tail] = ['(function (module, require) {', '})'];
    const builtBy = `${process.version} ${process.platform} ${process.arch}`;
    build.onResolve({ filter: /^\.\/hooks\/main\.js$/ }, ({ path, namespace }) =>
      namespace === 'bytecode' ? { path, external: true } : { path, namespace: 'bytecode' },
    );
    build.onLoad({ filter: /./, namespace: 'bytecode' }, ({ path }) => ({
      contents: `
        function load() {
          if ([process.version, process.platform, process.arch].join(" ") !== "${builtBy}") return require("${path}");
          const { readFileSync } = require("node:fs");
          const { Script } = require("node:vm");
          const filename = __dirname + "/hooks/main.js";
          const cachedData = readFileSync(__dirname + "/hooks/main.bytecode");
          const script = new Script("${head}" + readFileSync(filename, "utf8") + "${tail}", { filename, cachedData });
          const bundle = {};
          script.runInThisContext()(bundle, require("node:module").createRequire(filename));
          return bundle.exports;
        }
        export const { main } = load();`,
    }));
    build.onEnd(({ errors }) => {
      if (errors.length > 0) return;
      // V8 would otherwise compile a function only when it is first called.
      setFlagsFromString('--no-lazy');
      const script = new Script(head + readFileSync('dist/hooks/main.js', 'utf8') + tail);
      setFlagsFromString('--lazy');
      writeFileSync('dist/hooks/main.bytecode', script.createCachedData());
    });
  },
};
