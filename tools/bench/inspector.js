// Usage: node inspector.js BIN_FOLDER. Times the inspector's page in Chromium, from an action until it has been drawn.
import { goToTick, selectFromList, settled, Stage } from '../../tests/tools/inspector/stage.js';

const samples = 21;

/** @param {(sample: number) => Promise<unknown>} act */
async function medianMilliseconds(act, count = samples) {
  const times = [];
  for (let sample = 0; sample < count; ++sample) {
    const start = performance.now();
    await act(sample);
    times.push(performance.now() - start);
  }
  return Math.round(times.sort((a, b) => a - b)[count >> 1]);
}

/** @param {Stage} stage @param {string} file */
async function measure(stage, file) {
  const start = performance.now();
  const inspector = await stage.inspect(file);
  const page = await stage.open(inspector.url);
  const open = Math.round(performance.now() - start);
  const { first, last } = await (await fetch(`${inspector.url}api/status`)).json();
  const drawn = () => settled(page).then(() => page.evaluate(() => new Promise(requestAnimationFrame)));

  const seek = await medianMilliseconds(async (sample) => {
    await page.evaluate((tick) => (location.hash = `tick=${tick}`), first + (((sample + 1) * 7919) % (last - first)));
    await drawn();
  });
  await goToTick(page, (first + last) >> 1);
  const step = await medianMilliseconds(() => page.keyboard.press('ArrowRight').then(drawn));
  const search = await medianMilliseconds((sample) => page.fill('#search', `e${sample + 1}`).then(drawn));
  const wholeSearch = async (text) => {
    const isDone = (text) =>
      document.getElementById('search').value === text &&
      document.body.ariaBusy === 'false' &&
      /^[\d,]+ found/.test(document.getElementById('hit-count').textContent);
    await page.fill('#search', text);
    await page.waitForFunction(isDone, text, { timeout: 600_000 });
  };
  const word = await medianMilliseconds(() => wholeSearch('absent'), 1);
  const comparison = await medianMilliseconds(() => wholeSearch('x<-1e6'), 1);
  await page.fill('#search', '');
  await page.hover('#map-canvas');
  const zoom = await medianMilliseconds((sample) => page.mouse.wheel(0, sample % 2 ? 50 : -50).then(drawn));
  await selectFromList(page, '1');
  await page.fill('#search', '');
  const history = await medianMilliseconds(async () => {
    await page.locator('#detail .field').first().click();
    await page.getByText('Previous change:').waitFor({ timeout: 600_000 });
  }, 1);
  await page.close();
  await inspector.stop('SIGTERM');
  return { open, step, seek, search, word, comparison, zoom, history };
}

const stage = new Stage(process.argv[2]);
try {
  stage.run('mayfly-bench', 'seek', '--keep', '.');
  stage.run('mayfly-bench', 'interest', '--scale', '10', '--capture', 'bench-large.mayfly');
  // So that the first figure does not include starting the browser.
  await (await stage.open((await stage.inspect('bench-minute.mayfly')).url)).close();
  const figures = {};
  for (const name of ['minute', 'hour', 'large']) {
    const times = await measure(stage, `bench-${name}.mayfly`);
    for (const [work, time] of Object.entries(times)) figures[`${name}_${work}`] = time;
  }
  if (stage.faults.length > 0) throw new Error(stage.faults.join('\n'));
  console.log(JSON.stringify(figures));
} finally {
  await stage.close();
}
