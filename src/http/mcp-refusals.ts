// How /mcp says no.
import { requestIdOf } from '../mcp/request-id.js';

const NO_TOKEN = 'Send the header `Authorization: Bearer TOKEN`. `agent-messaging token create NAME` makes a token.';
const WRONG_TOKEN = 'That token is wrong, or has been revoked. Ask whoever runs the server for a new one.';
const CHALLENGE = 'Bearer realm="agent-messaging"';
const SERVER_ERROR = -32000;

export const RETRY = { 'Retry-After': '1' };

interface Details {
  headers?: Record<string, string>;
  code?: number;
}

/** An error has the id of the request that it answers. Where there is none, MCP leaves it out, and does not allow null. */
export function refusal(
  request: unknown,
  status: number,
  message: string,
  { headers, code = SERVER_ERROR }: Details = {},
): Response {
  return Response.json({ jsonrpc: '2.0', id: requestIdOf(request), error: { code, message } }, { status, headers });
}

/** By RFC 6750, the challenge names an error only if a token was given. */
export function unauthorised(request: unknown, given: string | undefined): Response {
  const [advice, challenge] =
    given === undefined
      ? [NO_TOKEN, CHALLENGE]
      : [WRONG_TOKEN, `${CHALLENGE}, error="invalid_token", error_description="${WRONG_TOKEN}"`];
  return refusal(request, 401, advice, { headers: { 'WWW-Authenticate': challenge } });
}

export function tooMany(request: unknown, limit: string): Response {
  return refusal(request, 429, `Too many requests: a token may make ${limit}. Try again in a second.`, {
    headers: RETRY,
  });
}

/** After a 401 many clients try OAuth, and show the person only how that failed. So the advice is here too, in OAuth's form. */
export function noOAuth(): Response {
  const advice = `This server has no OAuth, so your token is missing, wrong or revoked. ${NO_TOKEN}`;
  return Response.json({ error: 'invalid_request', error_description: advice }, { status: 404 });
}
