import { visible } from '../base/text.js';
import { configFile } from '../core/config/config-file.js';
import type { Settings } from '../core/config/settings.js';

export function describeSharing({ keepPrompts, sharePrompts, home }: Settings): string {
  const what = 'The first line of each prompt, the start of each answer and blocked commands';
  const setting = (value: boolean): string => `"sharePrompts": ${value} in ${visible(configFile(home))}`;
  if (sharePrompts) return `${what} are kept for 7 days and shown in the room. ${setting(false)} changes that.`;
  if (!keepPrompts) return `${what} are not kept or shown. ${setting(true)} changes that.`;
  return `${what} are kept for 7 days and shown to you, but to no agent. ${setting(true)} shares them, and false keeps none.`;
}
