import { changeDraft, useDraft } from './drafts.js';

/** The text of a field, kept as a draft is. */
export function useTyped(name: string): [string, (text: string) => void] {
  return [useDraft(name).text, (text) => changeDraft(name, { text })];
}
