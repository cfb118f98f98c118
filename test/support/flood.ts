// More mail than a client can take at once, and the way to read it back.

/** Numbered throughout, so that no part can stand in for another. */
function textOf(filler, bytes) {
  const count = Math.floor(bytes / (Buffer.byteLength(filler) + 4));
  return Array.from({ length: count }, (_, index) => String(index).padStart(4, '0') + filler).join('');
}

/** A message of this size in ASCII, in Chinese and in emoji, one of many lines, and some that fit one by one. */
export function flood(bytes) {
  const fillers = [' List<Map<K>>'.repeat(8), '部署完成'.repeat(8), '🚀🧪'.repeat(12)];
  return [
    ...fillers.map((filler) => textOf(filler, bytes)),
    textOf('\n.', bytes / 2),
    ...fillers.map((filler) => textOf(filler, bytes / 4)),
  ];
}

const MESSAGE = /^#(\d+) \[[\d:]+\] [^:\n]*: (.*(?:\n {4}.*)*)/gm;
const CUT = /…\n {4}\[[\d,]+ of [\d,]+ characters so far: .*\]$/;

/** The text of each message by its number. All that was given of it is joined, so a repeat shows as well as a gap. */
export function textsIn(given) {
  const texts = new Map();
  for (const [, id, body] of given.matchAll(MESSAGE))
    texts.set(Number(id), (texts.get(Number(id)) ?? '') + body.replace(CUT, '').replaceAll('\n    ', '\n'));
  return texts;
}
