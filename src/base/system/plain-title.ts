// Import this before the MCP SDK, whose bundled import of `node:process` reads every property. On Windows, reading `title`
// asks the console, and libuv can abort the process if that has no title, as when a client hides the window.
if (process.platform === 'win32' && Reflect.deleteProperty(process, 'title')) process.title = 'node';
