import { EventSourceParserStream } from 'eventsource-parser/stream';

export interface ServerEvent {
  name: string | undefined;
  data: string;
}

/** EventSource would do, but it cannot send a header. */
export async function* readEvents(body: NonNullable<Response['body']>): AsyncGenerator<ServerEvent> {
  const reader = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read())
    yield { name: next.value.event, data: next.value.data };
}
