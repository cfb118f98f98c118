/** This file lies as deep in src/ as the bundles do in dist/, so the path holds in both. */
export function loadShellReader(): Promise<typeof import('../shell/main.js')> {
  return import('../shell/main.js');
}
