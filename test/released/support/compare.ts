// Each comparison returns what a program written against the release would trip over, one line for each break.

/** Fields whose values programs branch on. */
const VOCABULARY = /\.(name|sender|type|state|status|origin|kind|code|contentType)$/;

function typeOf(value) {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return typeof value === 'string' && /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(value) ? 'time' : typeof value;
}

/** The types at each path. The items of a list share a path, and a field that only some have is also `undefined`. */
function shapeOf(values, path = '', shape = new Map()) {
  if (values.length === 0) return shape;
  shape.set(path, { types: new Set(values.map(typeOf)), values });
  shapeOf(values.filter(Array.isArray).flat(), `${path}[]`, shape);
  const objects = values.filter((value) => typeOf(value) === 'object');
  const keys = [...new Set(objects.flatMap(Object.keys))];
  // Message numbers as keys are data, and shift when a notice is added.
  if (keys.every((key) => /^\d+$/.test(key))) return shapeOf(objects.flatMap(Object.values), `${path}.*`, shape);
  for (const key of keys)
    shapeOf(
      objects.map((object) => object[key]),
      `${path}.${key}`,
      shape,
    );
  return shape;
}

export function jsonBreaks(released, current) {
  const shape = shapeOf([current]);
  const spell = (types) => [...types].sort().join(' or ');
  return [...shapeOf([released])].flatMap(([path, old]) => {
    const now = shape.get(path);
    if (!now) return `${path} is gone`;
    const lost = [...old.types].some((type) => type !== 'undefined' && !now.types.has(type));
    const strange = [...now.types].some((type) => !old.types.has(type));
    if (lost || strange) return `${path} was ${spell(old.types)}, and is ${spell(now.types)}`;
    const words = VOCABULARY.test(path) ? [...new Set(old.values)].filter((value) => value !== undefined) : [];
    return words.filter((value) => !now.values.includes(value)).map((value) => `${path} is no longer ${value}`);
  });
}

const LOWER_BOUNDS = ['minimum', 'exclusiveMinimum', 'minLength', 'minItems'];
const UPPER_BOUNDS = ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems'];

/** The new JSON schema must accept all that the released one did. */
export function schemaBreaks(old, now, path) {
  if (!now) return [`${path} is gone`];
  const types = [now.type ?? old.type].flat();
  return [
    ...[old.type]
      .flat()
      .filter((type) => !types.includes(type))
      .map((type) => `no longer takes ${type}`),
    ...(now.required ?? []).filter((name) => !old.required?.includes(name)).map((name) => `now requires ${name}`),
    ...(now.enum ? (old.enum ?? ['any value']) : [])
      .filter((value) => !now.enum.includes(value))
      .map((value) => `no longer takes ${value}`),
    ...LOWER_BOUNDS.filter((key) => now[key] > (old[key] ?? -Infinity)).map((key) => `has a higher ${key}`),
    ...UPPER_BOUNDS.filter((key) => now[key] < (old[key] ?? Infinity)).map((key) => `has a lower ${key}`),
  ]
    .map((problem) => `${path} ${problem}`)
    .concat(
      old.items ? schemaBreaks(old.items, now.items ?? {}, `${path}[]`) : [],
      Object.entries(old.properties ?? {}).flatMap(([name, schema]) =>
        schemaBreaks(schema, now.properties?.[name], `${path}.${name}`),
      ),
    );
}

/** Reads the commands, flags and operands out of a `--help` text. */
export function readHelp(text) {
  const section = (title) => new RegExp(`^${title}:\\n((?: .*\\n)+)`, 'm').exec(text)?.[1] ?? '';
  const terms = (title) => [...section(title).matchAll(/^ {2}(\S+(?: \S+)*)/gm)].map(([, term]) => term);
  const flags = terms('Options').flatMap((term) => {
    const value = term.includes('<') ? 'required' : term.includes('[') ? 'optional' : 'none';
    return term.match(/(?<!\S)--?[\w-]+/g).map((flag) => [flag, value]);
  });
  const operands = (text.split('\n')[0].match(/<.+?>|\[.+?\]/g) ?? []).filter((word) => word !== '[options]');
  return {
    commands: terms('Commands')
      .map((term) => term.split(' ')[0])
      .filter((name) => name !== 'help'),
    flags: new Map(flags),
    operands: operands.map((word) => ({ required: word.startsWith('<'), many: word.includes('...') })),
  };
}

export function helpBreaks(old, now, command) {
  return [
    ...old.commands.filter((name) => !now.commands.includes(name)).map((name) => `${name} is gone`),
    ...[...old.flags].flatMap(([flag, value]) => {
      if (!now.flags.has(flag)) return `${flag} is gone`;
      const fits = now.flags.get(flag) === value || (value === 'required' && now.flags.get(flag) === 'optional');
      return fits ? [] : `${flag} takes its value differently`;
    }),
    ...old.operands.flatMap(({ many }, index) => {
      if (!now.operands[index]) return `operand ${index + 1} is gone`;
      return many && !now.operands[index].many ? `operand ${index + 1} no longer takes several` : [];
    }),
    ...now.operands.flatMap(({ required }, index) =>
      required && !old.operands[index]?.required ? `operand ${index + 1} is now required` : [],
    ),
  ].map((problem) => `${command}: ${problem}`);
}
