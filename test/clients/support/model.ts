// A model on loopback that says what the test tells it to.
//
// An adapter speaks one API:
//   isTurn(path, body)   whether this is the agent's own loop, which the test answers
//   events(reply, body)  the server-sent events for {id, text} or {id, tool, input}: [{event?, data}]
//   aside?(path, body)   the answer to any other request, such as for a title: {text} or {json}. Without one, 404.
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { until } from '../../support/world.js';

let replies = 0;

/** One request. The client waits, mid-turn, until the test answers it. */
class Turn {
  #adapter;
  #response;

  constructor(adapter, body, response) {
    this.#adapter = adapter;
    this.#response = response;
    this.body = body;
    this.text = stringsIn(body).join('\n');
  }

  /** How often the whole request, history included, has these words. */
  count(words) {
    return this.text.split(words).length - 1;
  }

  say(text) {
    this.reply({ text });
  }

  call(tool, input = {}) {
    this.reply({ tool, input });
  }

  /** Answers with an error of the API. */
  fail(message) {
    this.#response.writeHead(400, { 'content-type': 'application/json' });
    this.#response.end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message } }));
  }

  reply(reply) {
    this.#response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const { event, data } of this.#adapter.events({ id: `scripted_${++replies}`, ...reply }, this.body)) {
      if (event) this.#response.write(`event: ${event}\n`);
      this.#response.write(`data: ${typeof data === 'string' ? data : JSON.stringify(data)}\n\n`);
    }
    this.#response.end();
  }
}

function stringsIn(value) {
  if (typeof value === 'string') return [value];
  return value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [];
}

export class ScriptedModel {
  /** Every request, as {path, body}. */
  requests = [];
  /** The turns that `next` has not given out yet. */
  pending = [];
  #adapter;
  #sandbox;

  static async start(sandbox, adapter) {
    const model = new ScriptedModel();
    model.#adapter = adapter;
    model.#sandbox = sandbox;
    const server = createServer((request, response) => model.#serve(request, response).catch(() => response.destroy()));
    await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
    sandbox.onEnd(() => server.close().closeAllConnections());
    model.url = `http://127.0.0.1:${server.address().port}`;
    return model;
  }

  async #serve(request, response) {
    const path = request.url.split('?')[0];
    const body = JSON.parse((await readText(request)) || '{}');
    this.requests.push({ path, body });
    const turn = new Turn(this.#adapter, body, response);
    if (this.#adapter.isTurn(path, body)) return void this.pending.push(turn);
    const aside = this.#adapter.aside?.(path, body);
    if (!aside) response.writeHead(404).end();
    else if (aside.json)
      response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(aside.json));
    else turn.reply(aside);
  }

  /** Waits for the next turn, or the next that `matches`. */
  async next(matches = () => true, timeoutMs = 45_000) {
    const turn = await until(() => this.pending.find(matches), 'a request to the model', timeoutMs).catch((error) => {
      throw new Error(`${error.message}\n${this.#sandbox.describe()}`);
    });
    this.pending.splice(this.pending.indexOf(turn), 1);
    return turn;
  }

  /** Whether no turn comes for a while. */
  async staysQuiet(ms = 3000) {
    await new Promise((resume) => setTimeout(resume, ms));
    return this.pending.length === 0;
  }
}
