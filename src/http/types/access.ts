/** The page sends the secret in this header. */
export const SECRET_HEADER = 'Dashboard-Secret';

/** A browser that opens an address with a wrong secret is sent to the page with this query parameter. */
export const WRONG_SECRET = 'wrong-secret';
