// The page's secret. It is in localStorage, which unlike a cookie is not shared with other ports of the host.
import { SECRET_HEADER, WRONG_SECRET } from '../../src/http/types/access.js';

const SECRET = 'secret';
const KEPT_LINK = 'kept link';
/** After this long, the person has other things in mind than the link that they could not open. */
const LINK_MS = 60 * 60_000;

/** For a browser that forbids storage, where the secret lasts until the page is reloaded. */
let unstored: string | undefined;
let refused = false;

function read(name: string): string | undefined {
  try {
    return localStorage.getItem(name) ?? undefined;
  } catch {
    return undefined;
  }
}

/** Returns whether the browser allowed it. */
function write(name: string, value: string | undefined): boolean {
  try {
    if (value === undefined) localStorage.removeItem(name);
    else localStorage.setItem(name, value);
    return true;
  } catch {
    return false;
  }
}

function keptLink(): string | undefined {
  const [, time, link] = /^(\d+) (#.*)$/.exec(read(KEPT_LINK) ?? '') ?? [];
  return Date.now() - Number(time) < LINK_MS ? link : undefined;
}

/** Keeps the link that the page cannot show, for whichever tab opens the printed address. */
export function keepLink(): void {
  // A link in a wrong printed address is the choice of `serve`, and does not replace the person's.
  if (location.hash.startsWith('#/') && !(refused && keptLink())) write(KEPT_LINK, `${Date.now()} ${location.hash}`);
}

/** Moves the secret from the address bar to storage. The server gives this page to no address with a wrong one. */
export function signIn(): void {
  const query = new URLSearchParams(location.search);
  const secret = query.get('secret');
  refused = query.has(WRONG_SECRET);
  let link = location.hash;
  if (secret !== null) {
    if (!write(SECRET, secret)) unstored = secret;
    link = keptLink() ?? link;
    write(KEPT_LINK, undefined);
  }
  if (location.search) history.replaceState(null, '', `/${link}`);
}

export const wasRefused = (): boolean => refused;

/** Read for each request, because another tab may have signed in since. */
export function credentials(): Record<string, string> {
  return { [SECRET_HEADER]: unstored ?? read(SECRET) ?? '' };
}
