// Usage: node engines_test.js BIN_FOLDER chromium|firefox. The Excalibur adapter, and the manual's samples for both engines.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import { Stage } from '../tools/inspector/stage.js';
import { Browser, until } from './browser.js';

const [bin, browserName] = process.argv.slice(2);
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

const pages = createServer((request, response) => {
  const { pathname } = new URL(request.url, 'http://localhost');
  if (pathname !== '/') return response.end(pathname === '/page.js' ? script : '');
  response.setHeader('Content-Type', 'text/html').end('<!doctype html><body><script src="page.js"></script>');
});
let script;

function open(source, server) {
  script = buildSync({ stdin: { contents: source, resolveDir: path('.') }, bundle: true, write: false }).outputFiles[0]
    .text;
  return browser.openTab(`http://127.0.0.1:${pages.address().port}/?server=${server}`);
}

const stage = new Stage(bin);
const serve = async (...command) => (await stage.start(/ws:\S+(?=\n)/, ...command, '--listen', 'ws://127.0.0.1:0')).url;
const browser = await Browser.launch(browserName);
try {
  await once(pages.listen(0, '127.0.0.1'), 'listening');

  const stock = await serve('mayfly-server', '--dev', '--schema', path('../../examples/arena/arena.proto'));
  const page = await open("import './adapter_page.js';", stock);
  for (const interpolation of [{}, false]) {
    assert.deepEqual(await page.evaluate((...given) => window.runStory(...given), stock, interpolation), [
      'early at 10,20 turned 1.00',
      'update added true',
      'late at 30 with 9',
      'update updated [{"changes":{"current":4}}]',
      'update hit [{"amount":5}]',
      'update lost {"current":4}',
      'update removed {"reason":"Deleted"}',
      '1 actor left',
      'update removed {"reason":"Disconnected"}',
      'update disconnected {"reason":"ClientLeft","message":"the client left"}',
      '0 entities and 0 systems after dispose()',
    ]);
  }
  await page.close();

  const arena = await serve('arena-server', '--players', '1', '--damage', '1');
  // The bots print nothing until the match is over.
  stage.start(/state/, 'arena-client', arena, '--bots', '3').catch(() => {});
  const spy = `import { ActionsComponent } from 'excalibur'; import '../../examples/engines/excalibur.ts';
    ActionsComponent.prototype.blink = () => (window.hasBlinked = true);`;
  const excalibur = await open(spy, arena);
  await until(excalibur, 'a blinking actor', () => window.hasBlinked);
  await excalibur.close();

  const crafty = await open("import '../../examples/engines/crafty.js';", arena);
  const places = () => [...document.querySelectorAll('#cr-stage [id^=ent]')].map(({ style }) => style.transform);
  await until(crafty, 'the players', `(${places})().length >= 4`);
  await until(crafty, 'movement', `(${places})().join() !== ${JSON.stringify((await crafty.evaluate(places)).join())}`);
  assert.deepEqual(browser.faults, []);
} finally {
  pages.close();
  await browser.close();
  await stage.close();
}
