import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect } from 'vitest';
import { save } from '../support/room-files.js';
import { test, textOf } from './support/test.js';

/** Another origin on loopback, which notes what it is asked for. */
async function otherOrigin(world) {
  const asked = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  world.onEnd(() => server.close());
  return { asked, url: `http://127.0.0.1:${server.address().port}` };
}

const tag = (place) => `<u data-raw>${place}</u>`;

async function expectInert(page) {
  expect(await page.locator('[data-raw], [onerror], body script, iframe, img[src*="pixel"]').count()).toBe(0);
  const schemes = await page.locator('a[href]').evaluateAll((links) => links.map((link) => link.protocol));
  expect(schemes.filter((scheme) => scheme !== 'http:')).toEqual([]);
  expect(await page.evaluate('window.ran')).toBeUndefined();
}

// Without the policy too, so that it cannot hide a fault in the page.
test.for([
  ['with', false],
  ['without', true],
])('markup stays text %s the content security policy', async ([, bypassCSP], { world, open }) => {
  const other = await otherOrigin(world);
  const messages = [{ id: 'old', sender: tag('sender'), content: 'imported', timestamp: new Date().toISOString() }];
  await world.cli(['import', save(world.root, 'old.json', JSON.stringify({ projectPath: world.project, messages }))]);
  const hans = await world.agent({ client: tag('client') });
  await hans.call('heartbeat', { status: tag('status') });
  await hans.call('claim', { resources: ['task:<u data-raw>claim'], reason: tag('reason') });
  const content = [
    `needle ${tag('message')}`,
    '<script>window.ran = true</script>',
    `<img src="${other.url}/pixel" onerror="window.ran = true">`,
    `<iframe src="${other.url}/frame"></iframe>`,
    `![picture](${other.url}/pixel) [page](${other.url}/page)`,
    '[a](javascript:window.ran=true) [b](JaVaScRiPt:window.ran=true) [c](java&#115;cript:window.ran=true)',
    '<javascript:window.ran=true> [d](data:text/html,text)',
    `| ${tag('head')} |\n|---|\n| ${tag('cell')} |`,
    `\`\`\`"><u data-raw>\n${tag('code')}\n\`\`\``,
  ].join('\n\n');
  const id = await hans.send(content, { to: ['human'], metadata: { [tag('key')]: tag('value') } });
  await hans.send('a reply quotes it', { reply_to: id });

  const tab = await open({ bypassCSP });
  await textOf(tab.log).toContain('a reply quotes it');
  for (const summary of await tab.message(id).locator('summary').all()) await summary.click();
  for (const place of ['sender', 'message', 'cell', 'code', 'key', 'value'])
    await textOf(tab.log).toContain(tag(place));
  await textOf(tab.region('Agents')).toContain(tag('status'));
  await textOf(tab.region('Agents')).toContain(tag('client'));
  await textOf(tab.region('Claims')).toContain('<u data-raw>claim');
  await textOf(tab.region('Claims')).toContain(tag('reason'));
  await expectInert(tab.page);

  await textOf(await tab.search('needle')).toContain(tag('message'));
  await expectInert(tab.page);
  await tab.needsLink.click();
  await textOf(tab.region('Needs you')).toContain(tag('message'));
  await expectInert(tab.page);
  expect(other.asked).toEqual([]);
});
