// Asking git which of an agent's files are uncommitted now.

import { existsSync } from 'node:fs';
import { dirtyAmong } from '../../git/dirty.js';
import type { Claim, Resource } from '../../store/claims.js';
import { conflicts } from '../claims/conflicts.js';
import { fileResource, rebase } from '../claims/resources.js';
import { positionOf, rootOfCheckout } from '../rooms/scope.js';

/** What an agent may have uncommitted in one worktree. All is relative to `top`. */
export interface Holding {
  top: string;
  /** The files that it was seen to edit. */
  paths: string[];
  claims: Resource[];
}

export function claimsFromTop(claims: Claim[], top: string): Resource[] {
  return claims
    .filter(({ kind }) => kind !== 'name')
    .map((claim) => rebase(claim, positionOf(rootOfCheckout(claim.checkout)), positionOf(top)));
}

/** The files and folders to ask git about, so that all that the claims cover is found. */
function stemsOf(claims: Resource[]): string[] {
  return claims.map(({ label }) =>
    label.replace(/^\.\/?/, (start) => (label === '.' || start === './' ? '' : start)).replace(/[^/]*\*.*/s, ''),
  );
}

export function isCovered(claims: Resource[], path: string): boolean {
  return claims.some((claim) => conflicts(claim, fileResource(path)));
}

/** Undefined if git cannot say. */
export async function stillUncommitted({ top, paths, claims }: Holding): Promise<string[] | undefined> {
  if (paths.length + claims.length === 0 || !existsSync(top)) return [];
  const dirty = await dirtyAmong(top, [...paths, ...stemsOf(claims)]).catch(() => undefined);
  return dirty && [...dirty].filter((path) => paths.includes(path) || isCovered(claims, path)).sort();
}
