import { until } from './world.js';

/** A real `serve` process. `api` calls it as the page does, with the cookie. */
export async function startDashboard(world, args = [], options = {}) {
  const { child, output, done } = world.start(
    ['serve', ...(args.includes('--port') ? [] : ['--port', '0']), ...args],
    options,
  );
  const [url] = await until(() => {
    if (child.exitCode !== null) throw new Error(`serve ended: ${output.stderr}`);
    return /https?:\S+(?=\n)/.exec(output.stdout);
  }, 'serve to print its address');
  const { origin, port } = new URL(url);
  const cookie = async () => (await fetch(url, { redirect: 'manual' })).headers.get('set-cookie').split(';')[0];
  const api = async (path, body) =>
    fetch(`${origin}/api${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { cookie: await cookie(), origin },
      body: body && JSON.stringify(body),
    });
  return { url, origin, port, child, output, done, cookie, api };
}

/** The latest value of each pushed event. */
export async function follow(dashboard, query) {
  const latest = {};
  const response = await dashboard.api(`/events${query}`);
  void (async () => {
    let rest = '';
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const events = (rest + text).split('\n\n');
      rest = events.pop();
      for (const [, name, data] of events.map((event) => /^event: (.*)\ndata: (.*)/.exec(event)))
        latest[name] = JSON.parse(data);
    }
  })().catch(() => {});
  return latest;
}
