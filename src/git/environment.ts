// The variables with which git runs: the person's settings, and nothing that would point it at another repository.

const INHERITED = /^(?!GIT_)|^GIT_(EXEC_PATH|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|PARAMETERS))$/i;

type Setting = [name: string, value: string];

/** A client may withhold some of these variables, such as one that holds a token. Git would refuse to run with such a gap. */
function numberedSettings(env: NodeJS.ProcessEnv): Setting[] {
  return Object.keys(env)
    .flatMap((name) => /^GIT_CONFIG_KEY_(\d+)$/.exec(name)?.[1] ?? [])
    .map(Number)
    .filter((index) => index < Number(env.GIT_CONFIG_COUNT))
    .sort((a, b) => a - b)
    .flatMap((index): Setting[] => {
      const [name, value] = [env[`GIT_CONFIG_KEY_${index}`], env[`GIT_CONFIG_VALUE_${index}`]];
      return name && value !== undefined ? [[name, value]] : [];
    });
}

/** The settings named in `emptied` come after the person's, and so win. */
export function gitEnvironment(emptied: string[]): NodeJS.ProcessEnv {
  const settings = [...numberedSettings(process.env), ...emptied.map((name): Setting => [name, ''])];
  return {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
    ...Object.fromEntries(
      settings.flatMap(([name, value], index) => [
        [`GIT_CONFIG_KEY_${index}`, name],
        [`GIT_CONFIG_VALUE_${index}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(settings.length),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_NO_LAZY_FETCH: '1',
    // Stops a partial clone from fetching where git is too old for the line above.
    GIT_ALLOW_PROTOCOL: 'none',
  };
}
