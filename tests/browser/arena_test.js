// Usage: node arena_test.js BIN_FOLDER chromium|firefox HIDDEN_SECONDS [SCREENSHOT_FOLDER]
// Two pages and five native bots play one match of `./run play --browser`.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Stage } from '../tools/inspector/stage.js';
import { Browser, until } from './browser.js';

const [bin, browserName, hiddenSeconds, screenshotFolder] = process.argv.slice(2);
const matchSeconds = Number(hiddenSeconds) + 20;

/** Passes a page's connections on to the server, until it cuts them. */
async function startRelay(serverUrl) {
  const sockets = new Set();
  const relay = createServer((near) => {
    const far = connect(new URL(serverUrl).port, '127.0.0.1');
    for (const socket of [near, far]) sockets.add(socket.setNoDelay().on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `ws://127.0.0.1:${relay.address().port}`, cut: () => sockets.forEach((socket) => socket.destroy()) };
}

/** Runs in a page, and keeps what its frames have shown in `window.seen`. */
function watch() {
  const { client, adapter, prediction } = window.arena;
  const seen = (window.seen = { frames: 0, outages: 0, lead: 0, predictedRockets: 0, takenOverRockets: 0 });
  const rockets = new Map();
  client.addSystem({
    runsInEngineLoop: true,
    postupdate(world) {
      seen.frames++;
      seen.outages += Number(client.state === 'Reconnecting' && seen.state !== client.state);
      Object.assign(seen, { state: client.state, corrections: prediction.corrections });
      for (const [entity] of world.query('arena.Rocket')) {
        if (entity.id === 0n && !rockets.has(entity))
          rockets.set(entity, adapter.actorOf(entity)) && seen.predictedRockets++;
        if (entity.id !== 0n && rockets.get(entity) === adapter.actorOf(entity))
          rockets.delete(entity) && seen.takenOverRockets++;
      }
      for (const [me, , at] of world.query('arena.Steering', 'mayfly.Position')) {
        if (!world.hasAuthority(me, 'arena.Steering')) continue;
        const drawn = adapter.toPosition(adapter.actorOf(me).pos);
        seen.lead = Math.max(seen.lead, Math.hypot(drawn.x - at.x, drawn.z - at.z));
        Object.assign(seen, { id: String(me.id), x: at.x, z: at.z, isStanding: world.has(me, 'arena.Health') });
      }
      seen.phase = world.query('arena.Match').first()?.[1].phase;
      if (seen.phase === 3) seen.checksum ??= world.checksum().toString(16);
    },
  });
}

const seenBy = (page) => page.evaluate(() => window.seen);

async function hold(page, keys, milliseconds) {
  for (const key of keys) await page.keyboard.down(key);
  await sleep(milliseconds);
  for (const key of keys) await page.keyboard.up(key);
}

/** Runs towards the middle, and then back, and shoots. */
async function play(page, name) {
  await until(page, 'a standing player', () => window.seen.isStanding && window.seen.phase === 1);
  await sleep(500);
  const before = await page.evaluate(() => Object.assign(window.seen, { lead: 0 }));
  await page.mouse.move(700, 200);
  const [across, down] = [before.x > 0 ? 'ad' : 'da', before.z > 0 ? 'ws' : 'sw'];
  await hold(page, [across[0], down[0], 'q', ' '], 2000);
  if (screenshotFolder) await page.screenshot({ path: join(screenshotFolder, `${browserName}-${name}.png`) });
  const far = await seenBy(page);
  await hold(page, [across[1]], 1000);
  await sleep(500);
  const after = await seenBy(page);
  console.log(name, after, `${after.corrections - before.corrections} corrections while playing`);
  assert.ok(Math.hypot(far.x - before.x, far.z - before.z) > 1, 'the server has moved the player');
  assert.ok(after.lead > 0.4, "the player is drawn ahead of the server's position");
  assert.ok(after.takenOverRockets > 0, "the server's rocket takes over a predicted one's actor");
}

const stage = new Stage(bin);
const browsers = [];
let game;
try {
  const script = fileURLToPath(new URL('../../scripts/play-browser', import.meta.url));
  // The timeout is far below the time for which the page is hidden.
  const flags = [
    '--players',
    '7',
    '--seed',
    '1',
    '--seconds',
    matchSeconds,
    '--damage',
    '1',
    '--timeout',
    '5',
    '--link-delay-ms',
    '50',
  ];
  game = await stage.start(/http:\S+(?= in)/, script, stage.bin, stage.path('match.mayfly'), ...flags);
  const address = new URL(game.url);
  const relay = await startRelay(address.searchParams.get('server'));

  const enter = async (name, server) => {
    const browser = await Browser.launch(browserName);
    browsers.push(browser);
    const page = await browser.openTab(`${address.origin}/?${new URLSearchParams({ server, name })}`);
    await until(page, 'the world', () => window.arena?.client.synchronized);
    await page.evaluate(watch);
    return page;
  };
  const ann = await enter('ann', relay.url);
  const bob = await enter('bob', address.searchParams.get('server'));
  await Promise.all([play(ann, 'ann'), play(bob, 'bob')]);
  const { id } = await seenBy(ann);

  relay.cut();
  await until(ann, 'a resume', () => window.seen.outages === 1 && window.seen.state === 'Connected');

  const cover = await browsers[0].openTab();
  await until(ann, 'to be hidden', () => document.hidden);
  const { frames } = await seenBy(ann);
  await sleep(hiddenSeconds * 500);
  relay.cut();
  await sleep(hiddenSeconds * 500);
  const hiddenFrames = (await seenBy(ann)).frames - frames;
  assert.ok(hiddenFrames < 3 * hiddenSeconds, `the browser throttles a hidden page, which ran ${hiddenFrames} frames`);
  await cover.close();
  await ann.bringToFront();
  await until(ann, 'frames again', (count) => window.seen.frames > count + 10, frames + hiddenFrames);

  const checksums = await Promise.all([ann, bob].map((page) => until(page, 'the end', () => window.seen.checksum)));
  const [, state] = /^state (\w+)$/m.exec(game.output());
  assert.deepEqual(checksums, [state, state]);
  assert.equal((await seenBy(ann)).id, id, 'the session has lasted');
  assert.match(await ann.$eval('#scores', (table) => table.textContent), /ann.*bob|bob.*ann/);
  assert.deepEqual(
    browsers.flatMap(({ faults }) => faults),
    [],
  );
  console.log(`Both pages have the server's state ${state}. The hidden one ran ${hiddenFrames} frames.`);
} finally {
  await Promise.all(browsers.map((browser) => browser.close()));
  await Promise.race([game?.stop('SIGTERM'), sleep(2000)]);
  await stage.close();
}
