/** Stands for text that only running the command would give. No real argument can hold this character. */
export const UNKNOWN = '\0';
export const isKnown = (text: string): boolean => !text.includes(UNKNOWN);
