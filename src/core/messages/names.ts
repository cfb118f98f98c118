import { HUMAN } from '../../base/person.js';
import { fold, quote } from '../../base/text.js';

const GERMAN_NAMES =
  `Hans Friedrich Karl Wilhelm Otto Heinrich Hermann Ernst Paul Werner Walter Franz Josef Ludwig Georg
  Klaus Günter Dieter Helmut Jürgen Gerhard Wolfgang Horst Manfred Bernd Greta Frieda Margarete Emma Anna Liesel Helga
  Gertrud Ingrid Monika Ursula Brigitte Christa Renate Petra Sabine Heike Katrin Claudia Stefanie Anke Ute Beate Karin
  Martina`.split(/\s+/);

export const SYSTEM = 'System';
export { HUMAN };
export const EVERYONE = 'all';

/** The forms by which a name can be found: Jürgen by jurgen and by juergen. */
function spellings(name: string): string[] {
  const folded = fold(name);
  if (!/[\u00e4\u00f6\u00fc]/.test(folded)) return [folded];
  const apart = folded.normalize('NFD');
  return [apart.replaceAll('\u0308', ''), apart.replaceAll('\u0308', 'e')];
}

export function sameName(one: string, other: string): boolean {
  const forms = spellings(one);
  return spellings(other).some((form) => forms.includes(form));
}

export function findByName<T extends { name: string }>(candidates: T[], name: string): T | undefined {
  return candidates.find((one) => fold(one.name) === fold(name)) ?? candidates.find((one) => sameName(one.name, name));
}

/** Why a name cannot be chosen, or undefined if it can. */
export function nameProblem(name: string): string | undefined {
  if (!/^\p{L}[\p{L}\p{M}\p{Nd}_-]{0,31}$/u.test(name)) {
    return `${quote(name)} is not a name: use a letter and up to 31 more letters, digits, _ or -`;
  }
  return [SYSTEM, HUMAN, EVERYONE].some((word) => sameName(word, name)) ? `${quote(name)} is reserved` : undefined;
}

/** Whether this is one of the names that we give out, with or without a suffix. */
export function isGivenName(name: string): boolean {
  return GERMAN_NAMES.some((given) => sameName(given, name.replace(/\d+$/, '')));
}

/** The first name that nobody has, in round 1 (Hans…), round 2 (Hans2…) and so on. */
export function unusedName(taken: string[], round: number): string | undefined {
  const forms = new Set(taken.flatMap(spellings));
  const names = GERMAN_NAMES.map((name) => (round === 1 ? name : name + round));
  return names.find((name) => !spellings(name).some((form) => forms.has(form)));
}
