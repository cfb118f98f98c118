import { isRecord } from '../base/files.js';
import { type Hook, SERVER_NAME } from '../clients/setup.js';
import type { ConfigFile } from './config-file.js';
import { type Path, valueAt } from './formats/document.js';
import { shellWords } from './shell.js';

const INSTALLED_PROGRAM = /(^|[/\\])(mcp-)?agent-messaging([/\\]dist[/\\]index\.js)?$/;

export type IsOurs = (handler: unknown) => boolean;

/** Other tools have a `hook claude` too, so a command is ours only if it runs a program known to be this one. */
export function recogniser(clientId: string, programs: string[]): IsOurs {
  return (handler) => {
    if (!isRecord(handler)) return false;
    if (handler.type === 'mcp_tool') return handler.server === SERVER_NAME && handler.tool === 'hook';
    const words = typeof handler.command === 'string' ? shellWords(handler.command) : [];
    const [program = '', hook, client] = (words.at(-2) === '--home' ? words.slice(0, -2) : words).slice(-3);
    return hook === 'hook' && client === clientId && (programs.includes(program) || INSTALLED_PROGRAM.test(program));
  };
}

/** Where an event's handlers of ours are, in the file's order. */
function oursUnder({ document }: ConfigFile, event: string, grouped: boolean, isOurs: IsOurs): Path[] {
  const members = (list: Path): Path[] => document.list(list).map((_, index) => [...list, index]);
  const items = members(['hooks', event]);
  const handlers = grouped ? items.flatMap((group) => members([...group, 'hooks'])) : items;
  return handlers.filter((path) => isOurs(document.get(path)));
}

/**
 * Makes our handlers in a file exactly those wanted. One that is there is changed in place, because Codex trusts
 * hooks by their position.
 */
export function syncHooks(file: ConfigFile, wanted: Hook[], grouped: boolean, isOurs: IsOurs): void {
  const present = file.document.get(['hooks']);
  const events = new Set([...wanted.map(({ event }) => event), ...Object.keys(isRecord(present) ? present : {})]);
  for (const event of events) {
    const hook = wanted.find((each) => each.event === event);
    const ours = oursUnder(file, event, grouped, isOurs);
    const groupOf = (handler: Path): Path => handler.slice(0, 3);
    const isAlone = (handler: Path): boolean => file.document.list([...groupOf(handler), 'hooks']).length <= 1;
    const matcherOf = (handler: Path): unknown => file.document.get([...groupOf(handler), 'matcher']) || undefined;
    const kept = hook && ours.find((path) => isAlone(path) || matcherOf(path) === hook.matcher);

    if (hook && kept) {
      const old = file.document.get(kept);
      const sameKind = isRecord(old) && valueAt(old, ['type']) === hook.handler.type;
      file.add(kept, sameKind || !grouped ? { ...(isRecord(old) ? old : {}), ...hook.handler } : hook.handler);
      if (grouped && matcherOf(kept) !== hook.matcher) file.document.set([...groupOf(kept), 'matcher'], hook.matcher);
    } else if (hook) {
      const group = { ...(hook.matcher && { matcher: hook.matcher }), hooks: [hook.handler] };
      file.add(['hooks', event, file.document.list(['hooks', event]).length], grouped ? group : hook.handler);
    }
    for (const path of ours.reverse()) if (path !== kept) file.take(isAlone(path) ? groupOf(path) : path);
  }
}
