/** How a session came to leave its work, in words that the dashboard uses too. */
export const ENDINGS = { killed: 'was killed', ended: 'ended', silent: 'went silent' };
