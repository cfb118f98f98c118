import { visible } from '../base/text.js';
import { configFile } from '../core/config/config-file.js';
import type { Settings } from '../core/config/settings.js';

export function describeSharing({ sharePrompts, home }: Pick<Settings, 'sharePrompts' | 'home'>): string {
  const what = 'The first line of each prompt, the start of each answer and blocked commands';
  const change = `"sharePrompts": ${!sharePrompts} in ${visible(configFile(home))} changes that.`;
  return `${what} are ${sharePrompts ? 'kept for 7 days and shown in the room' : 'not kept or shown'}. ${change}`;
}
