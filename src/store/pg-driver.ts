/** This file lies as deep in src/ as the bundles do in dist/, so the path holds in both. */
export function loadPg(): Promise<typeof import('../pg/main.js')> {
  return import('../pg/main.js');
}
