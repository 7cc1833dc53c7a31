// Usage: node page_test.js CASE BIN_FOLDER DEMO_CAPTURE. Drives the inspector's page in Chromium.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { request } from 'node:http';
import { fileURLToPath } from 'node:url';
import { goToTick, scrub, selectFromList, settled, Stage } from './stage.js';

const [name, binFolder, demo] = process.argv.slice(2);
const arenaSchema = fileURLToPath(new URL('../../../examples/arena/arena.proto', import.meta.url));
const stage = new Stage(binFolder);

const leavesOf = (value) =>
  value !== null && typeof value === 'object' && Object.keys(value).length > 0
    ? Object.values(value).flatMap(leavesOf)
    : [value];

/** Each component's values as the pane shows them, less those that have just gone. */
const shownComponents = (page) =>
  page.$$eval('#detail article:not(.removed)', (articles) =>
    Object.fromEntries(
      articles.map((article) => [
        article.querySelector('.type').textContent,
        [...article.querySelectorAll('.value')]
          .filter((each) => each.textContent !== 'unset')
          .map((each) => JSON.parse(each.textContent)),
      ]),
    ),
  );

function stateOfPlayer(file, tick, player) {
  const { entities } = JSON.parse(stage.run('mayfly', 'state', file, '--tick', String(tick)));
  const { components } = entities.find((entity) => entity.components['arena.Player']?.name === player);
  return Object.fromEntries(
    Object.entries(components).map(([type, value]) => [type, Object.values(value).flatMap(leavesOf)]),
  );
}

const pictureOf = (page, id) =>
  page.evaluate(
    (id) => new Promise((done) => requestAnimationFrame(() => done(document.getElementById(id).toDataURL()))),
    id,
  );

async function assertRedrawn(page, id, act) {
  const before = await pictureOf(page, id);
  await act();
  await page.waitForFunction(([id, before]) => document.getElementById(id).toDataURL() !== before, [id, before]);
  await settled(page);
}

const serveWorld = (entities, ...flags) =>
  stage.serve(
    'mayfly-server',
    '--schema',
    arenaSchema,
    '--world',
    stage.write('world.json', JSON.stringify({ entities })),
    ...flags,
  );

const cases = {
  async TheDemosCaptureShowsWhatStateGives() {
    const page = await stage.open((await stage.inspect(demo)).url);
    const middle = await scrub(page, 0.1, 0.7);
    await selectFromList(page, 'hornet player');
    assert.deepEqual(await shownComponents(page), stateOfPlayer(demo, middle, 'hornet'));

    const earlier = await scrub(page, 0.7, 0.3);
    assert(earlier > 1 && earlier < middle);
    assert.deepEqual(await shownComponents(page), stateOfPlayer(demo, earlier, 'hornet'));
    await page.keyboard.press('ArrowRight');
    assert.equal(await settled(page), earlier + 1);

    await page.waitForURL(new RegExp(`#tick=${earlier + 1}&entity=\\d+$`));
    const shared = await stage.open(page.url());
    assert.equal(await settled(shared), earlier + 1);
    assert.deepEqual(await shownComponents(shared), stateOfPlayer(demo, earlier + 1, 'hornet'));
  },

  async EveryViewWorks() {
    const page = await stage.open((await stage.inspect(demo)).url);
    await page.click('#play');
    await page.waitForFunction(() => document.body.dataset.tick > 20);
    await page.click('#play');

    const lines = (kind) => stage.run('mayfly', 'replay', demo, '--kind', kind).trim().split('\n').map(JSON.parse);
    const response = lines('CommandResponses')[0];
    await goToTick(page, response.tick);
    assert.match(
      await page.locator('#feed-list .row', { hasText: 'CommandResponses' }).first().textContent(),
      /Snatch.* in [\d.]+ ms/,
    );

    await assertRedrawn(page, 'map-canvas', () => page.selectOption('#colouring', 'authority'));
    assert.match(await page.textContent('#legend'), /server/);
    await assertRedrawn(page, 'map-canvas', () => page.selectOption('#viewer', { label: 'hornet' }));
    await page.hover('#map-canvas');
    await assertRedrawn(page, 'map-canvas', () => page.mouse.wheel(0, -100));
    await assertRedrawn(page, 'map-canvas', () => page.dragAndDrop('#map-canvas', '#fit'));

    const hit = lines('ReceivedEvents').find(({ type }) => type === 'arena.Damaged');
    await goToTick(page, hit.tick - 1);
    await selectFromList(page, String(hit.entity));
    await page.locator('#detail .field', { hasText: 'current' }).click();
    await page.click('#next-change');
    assert.equal(await settled(page), hit.tick);
    assert.match(
      await page.locator('#detail .field.changed', { hasText: 'current' }).textContent(),
      /^current100 →\d+$/,
    );

    for (const key of ['/', 'Escape', 'Escape', 'Home', ']']) await page.keyboard.press(key);
    assert.equal(await settled(page), 1, 'a history that is closed offers no jump');

    await page.click('#show-bandwidth');
    await page.locator('#bandwidth-table').getByText('mayfly.Position').waitFor();
    await assertRedrawn(page, 'bandwidth-canvas', () => page.selectOption('#grouping', 'client'));
    await page.locator('#bandwidth-table').getByText('hornet').waitFor();
  },

  async ALiveServerShowsWhatStateGives() {
    const server = await stage.serve('arena-server', '--dev', '--capture', 'live.mayfly');
    const inspector = await stage.inspect(server.url);
    const page = await stage.open(inspector.url);
    assert.equal(await page.textContent('#condition'), 'live');
    stage.start(/^/, 'arena-client', server.url, '--name', 'ant').catch(() => {});
    await page.fill('#search', 'ant player');
    await page.locator('#entity-list .row', { hasText: 'Health' }).click();
    const joined = await settled(page);
    await page.waitForFunction((tick) => document.body.dataset.tick > tick + 50, joined);

    await page.keyboard.press('Shift+ArrowLeft');
    await scrub(page, 1, 0.98);
    const tick = await settled(page);
    const shown = await shownComponents(page);
    await server.stop('SIGTERM');
    assert.deepEqual(shown, stateOfPlayer('live.mayfly', tick, 'ant'));
    await page.getByRole('alert').getByText(`the server at ${server.url} has gone`).waitFor();

    await goToTick(page, joined);
    assert.deepEqual(await shownComponents(page), stateOfPlayer('live.mayfly', joined, 'ant'));
    assert.equal(await inspector.stop('SIGINT'), 0);
    await page.getByRole('alert').getByText('mayfly inspect has stopped').waitFor();
  },

  async ASharedWorldIsColouredByServer() {
    const { WORLD_CLUSTER: cluster, WORLD_STORE: store } = process.env;
    const flags = ['--dev', '--cluster', cluster, '--store', store, '--cell-size', '50'];
    const first = await stage.serve('world-server', ...flags);
    await stage.serve('world-server', ...flags);
    const page = await stage.open((await stage.inspect(first.url)).url);
    await page.selectOption('#colouring', 'server');
    const legend = (name) => page.locator('#legend li', { hasText: name });
    await legend('server 2').waitFor();
    await page.keyboard.press('Shift+ArrowLeft');
    const colourOf = (name) => legend(name).locator('.swatch').getAttribute('style');
    assert.notEqual(await colourOf('server 1'), await colourOf('server 2'));
    assert.equal(await page.locator('#legend li').count(), 2);
  },

  async PlayersTextStaysText() {
    const markup = '<img src=x onerror=alert(1)>';
    const id = '9007199254740993';
    const components = {
      'arena.Player': { name: markup },
      'mayfly.Position': {},
      'mayfly.Metadata': { type: markup },
      'arena.Flag': { carrier: { value: '18446744073709551615' } },
      'arena.Leaderboard': { takedowns: { [markup]: 3 } },
      'mayfly.Access': { components: { 'arena.Player': { write: { any_of: ['player'] } } } },
    };
    const key = ['--audience', 'game', stage.write('secret', 'x'.repeat(32))];
    const server = await serveWorld([{ id, components }], ...key.slice(0, 2), '--token-key-file', key[2]);
    const tokenOf = (subject, attribute) =>
      stage.write(
        attribute,
        stage.run('mayfly', 'token', subject, ...key.slice(0, 2), '--token-key-file', key[2], '--attribute', attribute),
      );
    const page = await stage.open((await stage.inspect(server.url, '--token-file', tokenOf('eye', 'inspector'))).url);
    await stage.start(/"Authoritative"/, 'mayfly', 'watch', server.url, '--token-file', tokenOf(markup, 'player'));

    await page.click('#map-canvas');
    await page.locator('#detail .writer').getByText(markup).waitFor();
    assert.equal(await page.textContent('#detail h2'), markup);
    assert.equal(await page.textContent('#entity-list .row'), id + markup + markup);
    assert.deepEqual((await shownComponents(page))['arena.Flag'], ['18446744073709551615']);
    await page.waitForURL(new RegExp(`entity=${id}$`));
    for (const part of ['#legend', '#viewer', '#detail .path']) await page.locator(part, { hasText: markup }).waitFor();
    const { connections } = await (await fetch(new URL('api/markers', page.url()))).json();
    await goToTick(page, connections[0].tick);
    await page.locator('#feed-list .peer', { hasText: markup }).first().waitFor();
    await page.click('#show-bandwidth');
    await page.selectOption('#grouping', 'client');
    await page.locator('#bandwidth-table').getByText(markup).waitFor();
    assert.equal(await page.locator('img').count(), 1, 'only the logo');

    await server.stop('SIGKILL');
    await page.getByRole('alert').getByText('has gone').waitFor();
  },

  async AHundredThousandEntities() {
    const entities = Array.from({ length: 100_000 }, (_, index) => ({
      components: { 'mayfly.Position': { x: index % 400, z: Math.floor(index / 400) }, 'arena.Npc': { steps: index } },
    }));
    const page = await stage.open((await stage.inspect((await serveWorld(entities, '--dev')).url)).url);
    await page.getByText('100,000 entities').waitFor();
    await page.locator('#entity-list').evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await page.locator('#entity-list .row', { hasText: '100000' }).click();
    await page.locator('#detail .value', { hasText: '99999' }).waitFor();
    assert((await page.locator('*').count()) < 1000, 'only what is on the screen is built');
  },

  async AFileThatIsCutShortSaysSo() {
    const bytes = readFileSync(demo);
    const page = await stage.open(
      (await stage.inspect(stage.write('cut.mayfly', bytes.subarray(0, bytes.length >> 1)))).url,
    );
    const last = (await page.textContent('#notices')).match(/^cut.mayfly was cut short.*plays up to tick (\d+)$/)[1];
    await page.keyboard.press('End');
    assert.equal(await settled(page), Number(last));
    await selectFromList(page, 'hornet player');
    assert.deepEqual(await shownComponents(page), stateOfPlayer(demo, last, 'hornet'));
  },

  async OnlyItsOwnPageIsServed() {
    const { url } = await stage.inspect(demo);
    const statusOf = (path, options) =>
      new Promise((done, fail) =>
        request(url + path, options, (response) => done(response.resume().statusCode))
          .on('error', fail)
          .end(),
      );
    for (const path of ['', 'api/status']) {
      assert.equal(await statusOf(path, { headers: { Host: 'localhost:9' } }), 200);
      assert.equal(await statusOf(path, { headers: { Host: 'rebound.example' } }), 403);
      assert.equal(await statusOf(path, { method: 'POST' }), 405);
    }
    assert.equal(await statusOf('api/status', { headers: { 'Sec-Fetch-Site': 'cross-site' } }), 403);
    assert.equal(await statusOf('..%2fcapture.h', {}), 404);

    const { origin, pathname } = new URL(url);
    assert.match(pathname, /^\/[0-9a-f]{32}\/$/);
    assert.equal((await fetch(url.slice(0, -1))).url, url);
    for (const start of ['/', pathname.slice(0, -2) + '/', new URL((await stage.inspect(demo)).url).pathname]) {
      for (const path of ['', 'main.js', 'api/status']) assert.equal((await fetch(origin + start + path)).status, 403);
    }
    const whole = await (await fetch(url)).text();
    for (const range of ['0-65535', '60000-', '-65535', '0-9,60000-65535'])
      assert.equal(await (await fetch(url, { headers: { Range: `bytes=${range}` } })).text(), whole);
  },

  async TheLastFourRoomsStayOpen() {
    const host = await stage.serve('mayfly-server', '--dev', '--rooms', '--empty-time', '600', '--schema', arenaSchema);
    const names = ['a', 'b', 'c', 'd', 'secret'];
    for (const name of names)
      stage.run('mayfly', 'rooms', 'create', host.url, '--room', name, ...(name === 'secret' ? ['--private'] : []));
    const { url } = await stage.inspect(host.url, '--room', 'a');
    const ask = (route, room) => fetch(`${url}api/${route}?room=${room}`);
    const statusOf = async (room) => {
      for (;;) {
        const response = await ask('status', room);
        if (response.status !== 503) return response.ok ? (await response.json()).room : response.status;
      }
    };
    assert.equal(await statusOf(''), 'a');
    for (const name of names.slice(1)) await ask('open', name);
    assert.deepEqual(await Promise.all(names.map(statusOf)), [410, 'b', 'c', 'd', 'secret']);
    await ask('open', 'absent');
    assert.equal(await statusOf('absent'), 422);
    assert.throws(() => stage.run('mayfly', 'inspect', host.url, '--room', 'absent', '--listen', '127.0.0.1:0'), {
      status: 1,
    });
  },

  async BadInputIsRefused() {
    const refused = (status, pattern, ...args) =>
      assert.throws(() => stage.run('mayfly', 'inspect', ...args), { status, stderr: pattern });
    const anyPort = ['--listen', '127.0.0.1:0'];
    refused(2, /not a loopback address/, demo, '--listen', '0.0.0.0:0');
    refused(2, /HOST:PORT/, demo, '--listen', '8080');
    refused(1, /cannot serve the page on/, demo, '--listen', new URL((await stage.inspect(demo)).url).host);
    refused(1, /cannot read absent.mayfly/, 'absent.mayfly', ...anyPort);
    refused(1, /not a Mayfly capture/, arenaSchema, ...anyPort);
    const server = await serveWorld([]);
    refused(1, /takes the attribute 'inspector'/, server.url, ...anyPort);
    await server.stop('SIGKILL');
    refused(1, new RegExp(`cannot inspect ${server.url}`), server.url, ...anyPort);
  },
};

try {
  await cases[name]();
  assert.deepEqual(stage.faults, []);
} finally {
  await stage.close();
}
