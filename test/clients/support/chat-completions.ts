// The Chat Completions API, as an adapter for the scripted model.
export const CHAT_COMPLETIONS = {
  // Requests on the side, as for a title or a summary, offer no tools.
  isTurn: (path, body) => path.endsWith('/chat/completions') && body.tools?.length > 0,
  events({ id, text, tool, input }) {
    const chunk = (choice) => ({ data: { id, object: 'chat.completion.chunk', choices: [{ index: 0, ...choice }] } });
    const call = { index: 0, id, type: 'function', function: { name: tool, arguments: JSON.stringify(input) } };
    return [
      chunk({ delta: { role: 'assistant', ...(tool ? { tool_calls: [call] } : { content: text }) } }),
      chunk({ delta: {}, finish_reason: tool ? 'tool_calls' : 'stop' }),
      { data: '[DONE]' },
    ];
  },
  aside: () => ({ text: 'A title' }),
};
