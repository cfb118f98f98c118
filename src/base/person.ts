/** The person's name, as a sender of messages and as an author of work. The dashboard's page imports this. */
export const HUMAN = 'Human';
