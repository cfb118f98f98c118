import type { Settings } from './settings.js';

/** Whom a view is for. Whatever a model may come to read is for an `agent`. */
export type Viewer = 'person' | 'agent';

/** Whether the viewer is shown prompts, last words and blocked commands. */
export function seesWords(viewer: Viewer, settings: Settings): boolean {
  return viewer === 'person' ? settings.keepPrompts : settings.sharePrompts;
}
