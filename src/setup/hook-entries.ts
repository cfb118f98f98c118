import { isRecord } from '../base/files.js';
import { type Hook, SERVER_NAME } from '../clients/client-setup.js';
import type { ConfigFile } from './client-file.js';
import type { Path } from './formats/document.js';
import { shellWords } from './shell.js';

const INSTALLED_PROGRAM = /(^|[/\\])(mcp-)?agent-messaging([/\\]dist[/\\]index\.js)?$/;

export type IsOurs = (handler: unknown) => boolean;

/** Other tools have a `hook claude` too, so a command is ours only if it runs a program known to be this one. */
export function recogniser(clientId: string, programs: string[], suffix = ''): IsOurs {
  return (handler) => {
    if (!isRecord(handler)) return false;
    if (handler.type === 'mcp_tool') return handler.server === SERVER_NAME && handler.tool === 'hook';
    const { command, args } = handler;
    const whole = typeof command === 'string' ? command : '';
    const line = whole.endsWith(suffix) ? whole.slice(0, whole.length - suffix.length) : whole;
    const words = Array.isArray(args) ? args.map(String) : shellWords(line);
    while (['--home', '--entries'].includes(words.at(-2) ?? '')) words.length -= 2;
    const [program = '', hook, client] = words.slice(-3);
    return hook === 'hook' && client === clientId && (programs.includes(program) || INSTALLED_PROGRAM.test(program));
  };
}

/** Where those of an event's handlers are that pass a test, in the file's order. */
export function handlersUnder({ document }: ConfigFile, event: string, grouped: boolean, passes: IsOurs): Path[] {
  const members = (list: Path): Path[] => document.list(list).map((_, index) => [...list, index]);
  const items = members(['hooks', event]);
  const handlers = grouped ? items.flatMap((group) => members([...group, 'hooks'])) : items;
  return handlers.filter((path) => passes(document.get(path)));
}

const groupOf = (handler: Path): Path => handler.slice(0, 3);

function isAlone({ document }: ConfigFile, handler: Path): boolean {
  return document.list([...groupOf(handler), 'hooks']).length <= 1;
}

export function matcherOf({ document }: ConfigFile, handler: Path): unknown {
  return document.get([...groupOf(handler), 'matcher']) || undefined;
}

function typeOf({ document }: ConfigFile, handler: Path): unknown {
  return document.get([...handler, 'type']);
}

/** Which of our handlers in the file each wanted hook takes the place of. The closest likeness is served first. */
function pairUp(file: ConfigFile, wanted: Hook[], ours: Path[]): Map<Hook, Path> {
  const likenesses: ((hook: Hook, path: Path) => boolean)[] = [
    (hook, path) => matcherOf(file, path) === hook.matcher && typeOf(file, path) === hook.handler.type,
    (hook, path) => matcherOf(file, path) === hook.matcher,
    // The matcher of a group that holds another tool's hook too is not ours to change.
    (_, path) => isAlone(file, path),
  ];
  const pairs = new Map<Hook, Path>();
  for (const isLike of likenesses) {
    for (const hook of wanted.filter((each) => !pairs.has(each))) {
      const place = ours.find((path) => ![...pairs.values()].includes(path) && isLike(hook, path));
      if (place) pairs.set(hook, place);
    }
  }
  return pairs;
}

/** Keys that say how the command is run, and so are wrong for another command. */
const HOW_TO_START = ['args', 'shell'];

function replaceHook(file: ConfigFile, path: Path, hook: Hook, grouped: boolean): void {
  const old = file.document.get(path);
  const keepsKeys = isRecord(old) && (!grouped || old.type === hook.handler.type);
  const added = Object.entries(keepsKeys ? old : {}).filter(
    ([key]) => key in hook.handler || !HOW_TO_START.includes(key),
  );
  file.add(path, { ...Object.fromEntries(added), ...hook.handler });
  if (grouped && matcherOf(file, path) !== hook.matcher) file.document.set([...groupOf(path), 'matcher'], hook.matcher);
}

function appendHook(file: ConfigFile, { event, matcher, handler }: Hook, grouped: boolean): void {
  const group = { ...(matcher && { matcher }), hooks: [handler] };
  file.add(['hooks', event, file.document.list(['hooks', event]).length], grouped ? group : handler);
}

/**
 * Makes our handlers in a file exactly those wanted. One that is there is changed in place, and a new one goes last,
 * because Codex trusts hooks by their position.
 */
export function syncHooks(file: ConfigFile, wanted: Hook[], grouped: boolean, isOurs: IsOurs): void {
  const present = file.document.get(['hooks']);
  const events = new Set([...wanted.map(({ event }) => event), ...Object.keys(isRecord(present) ? present : {})]);
  for (const event of events) {
    const hooks = wanted.filter((hook) => hook.event === event);
    const ours = handlersUnder(file, event, grouped, isOurs);
    const places = pairUp(file, hooks, ours);
    for (const hook of hooks) {
      const place = places.get(hook);
      if (place) replaceHook(file, place, hook, grouped);
      else appendHook(file, hook, grouped);
    }
    const unwanted = ours.filter((path) => ![...places.values()].includes(path));
    for (const path of unwanted.reverse()) file.take(isAlone(file, path) ? groupOf(path) : path);
  }
}

/** Where the handlers that are not ours are. */
export function placesOfOthers(file: ConfigFile, grouped: boolean, isOurs: IsOurs): string[] {
  const events = Object.keys(file.document.get(['hooks']) ?? {});
  return events
    .flatMap((event) => handlersUnder(file, event, grouped, (handler) => !isOurs(handler)))
    .map((path) => path.join('.'));
}
