// Hono's own middleware copies the request in a way that fails for those of its Node adapter.
import type { MiddlewareHandler } from 'hono';

/** A message of the largest size still fits when JSON escapes every character of it. */
const BODY_BYTES = 256 * 1024;

/** Nothing if there is too much. The stream is not cancelled then, which would close the connection before our answer. */
async function readUpToLimit(body: ReadableStream<Uint8Array>): Promise<Blob | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body.values({ preventCancel: true })) {
    bytes += chunk.length;
    if (bytes > BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return new Blob(chunks);
}

export const bodyLimit: MiddlewareHandler = async (c, next) => {
  const tooLarge = (): Response =>
    c.json({ error: 'The request is over the limit of 256 KiB.' }, 413, { Connection: 'close' });
  if (Number(c.req.header('content-length')) > BODY_BYTES) return tooLarge();
  // Only a chunked body has no stated length.
  if (c.req.header('transfer-encoding') !== undefined && c.req.raw.body) {
    const body = await readUpToLimit(c.req.raw.body);
    if (!body) return tooLarge();
    const { url, method, headers, signal } = c.req.raw;
    c.req.raw = new Request(url, { method, headers, signal, body });
  }
  return next();
};
