// Usage: node inspector_test.js BIN_FOLDER SAMPLE_PROGRAM chromium|firefox WIDTH [SCREENSHOT_FOLDER].
// Does a developer's jobs in the inspector, on the capture that tests/tools/inspector/sample.h describes. With no
// folder, it does only a few of them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { Stage } from '../tools/inspector/stage.js';
import { Browser, until } from './browser.js';
import { InspectorPage } from './inspector_page.js';

const [bin, sampleProgram, browserName, width, folder] = process.argv.slice(2);
const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));
const stage = new Stage(bin);

const jobs = {
  async readAFailedCommand(page, { url }) {
    await page.open(`${url}#tick=130`);
    assert((await page.find('#feed-list .what', 'too long')).width >= 100);
    await page.click('#feed-list .open', 'ApplicationError');
    assert.match(await page.text('#item .request pre'), /END OF SPEECH"\nmarks\[0\] 7001\n.*marks\[11\] 7012$/s);
    assert.match(await page.text('#item .response pre'), /x{300} END OF MESSAGE$/);
    assert.match(await page.text('#item .facts'), /two {2}spacesApplicationError in 580.0 ms/);
    await page.look('command');

    assert.equal(await page.click('#item .request .link'), 101);
    assert((await page.find('#feed-list .what', 'and so on')).width >= 100);
    assert.match(await page.text('#item .response pre'), /END OF MESSAGE$/);
    await page.press('Escape');
    assert(await page.tab.$eval('#item', (item) => item.hidden));
  },

  async searchTheWholeCapture(page, { url }) {
    await page.open(url);
    await page.type('#search', 'аврора');
    await page.find('#entity-list', 'No entity matches in this tick');
    await page.find('#hit-list .hit', 'Say');
    assert((await page.click('#hit-list .hit', 'entity 6')) > 20);
    assert.equal(await page.text('#detail h2'), 'Аврора');
    await page.look('search');

    await page.type('#search', 'latency>');
    await page.find('#entity-list', 'latency> needs a value');
    assert.equal(await page.text('#notices'), '');
    const framesWithHits = await page.tab.$eval('#hits', async (hits) => {
      let count = 0;
      for (let frame = 0; frame < 20; frame++, await new Promise(requestAnimationFrame)) count += hits.hidden ? 0 : 1;
      return count;
    });
    assert.equal(framesWithHits, 0);
    await page.type('#search', 'status=failed latency>500');
    assert.equal(await page.click('#hit-list .hit', 'ApplicationError'), 130);
    assert.match(await page.text('#item .request pre'), /END OF SPEECH/);
  },

  async seeWhatAClientHad(page, { url }) {
    await page.open(`${url}#tick=160&entity=1`);
    await page.find('#feed-list', 'Rang');
    await page.choose('#viewer', '1');
    const { entities } = JSON.parse(stage.run('mayfly', 'state', 'sample.mayfly', '--tick', '160', '--client', '1'));
    const { level } = entities[0].components['sample.Gauge'];
    assert(level < 15);
    await page.click('#detail .field', 'level');
    assert.equal(await page.text('#detail .field[aria-current=true]'), `level${level}server has 16`);
    await page.find('#detail .note', `As of tick ${Math.round(level * 10)}.`);
    assert.doesNotMatch(await page.text('#feed-list'), /Rang|Gauge/);

    await page.click('#show-links');
    await page.find('#links-table .row', 'Аврора');
    assert.match((await page.texts('#links-table .row'))[1], /^Аврора\d+\.0 ms3$/);
    await page.look('client');
    const alone = await page.picture('links-canvas');
    await page.click('#links-table .row', 'Аврора');
    assert.equal(await page.value('#viewer'), '0');
    assert.notEqual(await page.picture('links-canvas'), alone);
    await page.look('links');
  },

  async plotHistories(page, { url }) {
    await page.open(`${url}#tick=100&entity=1`);
    await page.click('#detail .field', 'serial');
    await page.find('#history-range', '9223372036854775809 to 9223372036854776108');
    const rowsOfTheLine = (canvas) => {
      const { data, width } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      const rows = new Set();
      for (let at = 0; at < data.length; at += 4) {
        if (data[at] < 110 && data[at + 2] > 240) rows.add(Math.floor(at / 4 / width));
      }
      return rows.size / canvas.height;
    };
    assert((await page.tab.$eval('#history-canvas', rowsOfTheLine)) > 0.6, 'the line rises');
    await page.look('serial');

    await page.click('#entity-list .row', 'Target');
    await page.click('#detail .field', 'armour');
    await page.find('#history-range', '0 to 40');
    assert.equal(await page.text('#history-removal'), 'Removed with 0');
    await page.look('removal');
  },

  async followParentsIn3d(page, { url }) {
    await page.open(`${url}#tick=100&entity=5`);
    assert.deepEqual(await page.texts('#entity-list .id'), ['1', '2', '3', '5', '4', '6']);
    assert.deepEqual(await page.texts('#detail .relative'), ['Parent3Lift', 'Child4Lamp']);
    const shownName = await page.tab.$eval('#entity-list .name', (name) => name.innerText);
    assert.equal(shownName, 'fuel   gauge');
    assert.equal(await page.tab.$eval('#viewer', (menu) => menu.options[2].text), 'two\u00a0 spaces');

    const top = await page.picture('map-canvas');
    await page.choose('#plane', 'xy');
    const fitted = await page.picture('map-canvas');
    assert.notEqual(fitted, top);
    await page.look('parents');
    await page.click('#entity-list .fold');
    assert.deepEqual(await page.texts('#entity-list .id'), ['1', '2', '3', '6']);

    // With Caps Lock, on a Russian layout, and on Dvorak's, where that key is no F.
    for (const [key, code, fits] of [
      ['F', 'KeyF', true],
      ['а', 'KeyF', true],
      ['u', 'KeyF', false],
      ['f', 'KeyY', true],
    ]) {
      await page.tab.$eval('#map-canvas', (map) => map.dispatchEvent(new WheelEvent('wheel', { deltaY: 100 })));
      await page.tab.evaluate((init) => window.dispatchEvent(new KeyboardEvent('keydown', init)), { key, code });
      assert.equal((await page.picture('map-canvas')) === fitted, fits, key);
    }
  },

  async goBack(page, { url }) {
    await page.open(`${url}#tick=100`);
    await page.click('#entity-list .row', 'Lift');
    for (let count = 0; count < 3; ++count) await page.press('ArrowRight');
    const { x, y, width, height } = await page.find('#timeline-canvas');
    await page.tab.mouse.move(x + 0.6 * width, y + height - 5);
    await page.tab.mouse.down();
    await page.tab.mouse.move(x + 0.8 * width, y + height - 5, { steps: 4 });
    await page.tab.mouse.up();
    const scrubbed = await page.settled();
    await page.choose('#viewer', '2');
    await page.choose('#colouring', 'authority');
    await page.choose('#speed', '64');

    assert.equal(await page.travel(-1, /entity=3$/), scrubbed);
    assert.equal(await page.value('#viewer'), '0');
    assert.equal(await page.travel(-1, /#tick=103&entity=3$/), 103);
    assert.equal(await page.travel(-1, /#tick=100&entity=3$/), 100);
    await page.travel(-1, /#tick=100$/);
    await page.find('#detail', 'Select an entity');
    await page.travel(1, /#tick=100&entity=3$/);

    const expectSettingsInForce = async () => {
      assert.deepEqual([await page.value('#colouring'), await page.value('#speed')], ['authority', '64']);
      await page.find('#legend', 'Аврора');
    };
    await page.tab.goto(`${url}icon.svg`);
    await page.travel(-1, /#tick=100&entity=3$/);
    await expectSettingsInForce();
    await page.tab.reload();
    await page.settled();
    await expectSettingsInForce();
    // At 64 times the speed, three frames of the screen reach the end.
    const framesToTheEnd = () =>
      new Promise((done) => {
        document.getElementById('play').click();
        const count = (frames) =>
          document.getElementById('tick').value === '300'
            ? done(frames)
            : requestAnimationFrame(() => count(frames + 1));
        count(0);
      });
    assert((await page.tab.evaluate(framesToTheEnd)) < 60);
  },

  async pickARoom(page) {
    const flags = ['--dev', '--rooms', '--empty-time', '600', '--schema', path('../../examples/arena/arena.proto')];
    const host = await stage.serve('mayfly-server', ...flags);
    stage.run('mayfly', 'rooms', 'create', host.url, '--room', 'Zoë & co', '--property', 'mode=duel');
    stage.run('mayfly', 'rooms', 'create', host.url, '--room', 'lobby');
    await stage.start(/Connected/, 'mayfly', 'watch', host.url, '--room', 'Zoë & co', '--payload', 'ann');
    await page.tab.goto((await stage.inspect(host.url)).url);
    await page.find('#room-list .row', 'lobby');
    await page.type('#room-search', 'DUEL');
    await page.find('#room-count', '1 public room.');
    assert.match(await page.text('#room-list .row'), /^Zoë & codefaultmode=duel1 of/);

    const enter = async (act, pattern) => {
      await act();
      await page.reach(pattern);
    };
    await enter(() => page.tab.click('#room-list .row'), /\?room=Zo.*#/);
    await page.find('#viewer', 'ann');
    assert.equal(await page.text('#condition'), 'live');
    await page.click('#choose-room', 'Zoë & co');
    await page.find('#room-list .row', 'lobby');
    await page.look('rooms');
    await page.tab.type('#room-search', 'absent');
    await enter(() => page.tab.keyboard.press('Enter'), /\?room=absent/);
    await page.find('#room-failure', 'cannot inspect');
    await page.find('#room-list .row', 'lobby');
    await enter(() => page.tab.click('#room-list .row:last-child'), /\?room=lobby#/);
    await page.settled();
    assert.deepEqual(await page.texts('#viewer option'), ['whole world']);
  },

  async learnThatFormat1LacksIt(page) {
    const { url } = await stage.inspect(path('../data/captures/version-1/server.mayfly'));
    await page.open(`${url}#tick=50`);
    assert.equal(await page.text('#notices'), '');
    await page.choose('#viewer', '1');
    assert.match(await page.text('#notices'), /has format 1, which did not record/);
    await page.look('format-1');
  },

  async stayWhenTheInspectorStops(page, inspector) {
    await page.open(`${inspector.url}#tick=100`);
    await page.click('#entity-list .row', 'Lift');
    await inspector.stop('SIGINT');
    // The first click may come before the page has noticed.
    for (const type of ['Target', 'Crate']) {
      await page.click('#entity-list .row', type);
      await page.find('#notices', 'mayfly inspect has stopped');
    }
    await page.press('ArrowRight');
    await page.click('#step-on');
    await page.tab.evaluate(() => new Promise((done) => (addEventListener('popstate', done), history.back())));
    await until(page.tab, 'its address back', () => location.hash === '#tick=100&entity=3');
    assert.deepEqual([await page.text('#detail h2'), await page.value('#tick')], ['Entity 3', '100']);
    await page.look('stopped');
  },
};

const browser = await Browser.launch(browserName);
try {
  execFileSync(sampleProgram, [stage.path('sample.mayfly')], { stdio: 'pipe' });
  const inspector = await stage.inspect('sample.mayfly');
  const tab = await browser.openTab();
  await tab.setViewport({ width: Number(width), height: Number(width) > 1000 ? 1080 : 600 });
  const page = new InspectorPage(tab, folder && { folder, prefix: `inspector-${browserName}-${width}` });
  const quickJobs = [jobs.readAFailedCommand, jobs.searchTheWholeCapture, jobs.seeWhatAClientHad, jobs.goBack];
  for (const [name, job] of Object.entries(jobs)) {
    if (!folder && !quickJobs.includes(job)) continue;
    console.log(name);
    await job(page, inspector);
  }
  assert.deepEqual(browser.faults, []);
} finally {
  await browser.close();
  await stage.close();
}
