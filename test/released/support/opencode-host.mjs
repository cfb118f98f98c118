// Stands in for OpenCode: loads a plugin file, and runs its hooks when the parent asks. It is a process of its own
// because the plugin's commands inherit its environment, and with it the home.
import { pathToFileURL } from 'node:url';

const client = { tui: { showToast: async ({ body }) => process.send({ shown: body.message }) } };
const plugins = Object.values(await import(pathToFileURL(process.argv[2])));
const loaded = await Promise.all(plugins.map((plugin) => plugin({ client, directory: process.cwd() })));

process.on('message', async ({ hook, input, output }) => {
  try {
    for (const hooks of loaded) await hooks[hook]?.(input, output);
    process.send({ output });
  } catch (error) {
    process.send({ error: error.message });
  }
});
process.send({});
