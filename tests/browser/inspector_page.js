// Drives the inspector's page through Puppeteer, which has both browsers.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { until } from './browser.js';

export class InspectorPage {
  /** `screenshots` is a folder and the start of each file's name, or undefined for none. */
  constructor(tab, screenshots) {
    this.tab = tab;
    this.screenshots = screenshots;
  }

  /** Loads the page afresh, also if only the hash differs. */
  async open(url) {
    await this.tab.goto('about:blank');
    await this.tab.goto(url);
    await this.settled();
  }

  /** Waits until all views show what was last asked for, and returns the tick. */
  async settled() {
    const isSettled = () => document.body?.ariaBusy === 'false' && document.body.dataset.tick;
    return Number(await until(this.tab, 'settled', isSettled));
  }

  texts(selector) {
    return this.tab.$$eval(selector, (elements) => elements.map((element) => element.textContent));
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  value(selector) {
    return this.tab.$eval(selector, (control) => control.value);
  }

  /** Waits for an element whose text contains `text`, and returns its box. */
  find(selector, text = '') {
    const boxOf = (selector, text) =>
      [...document.querySelectorAll(selector)]
        .find((element) => element.textContent.includes(text) && element.checkVisibility())
        ?.getBoundingClientRect()
        .toJSON();
    return until(this.tab, `"${text}" in ${selector}`, boxOf, selector, text);
  }

  /** Clicks with the mouse, so it misses what is covered or out of sight. */
  async click(selector, text) {
    const { x, y, width, height } = await this.find(selector, text);
    await this.tab.mouse.click(x + width / 2, y + height / 2);
    return this.settled();
  }

  async choose(selector, value) {
    await this.tab.select(selector, value);
    await this.settled();
  }

  async press(key) {
    await this.tab.keyboard.press(key);
    return this.settled();
  }

  async type(selector, text) {
    await this.tab.$eval(
      selector,
      (input, text) => Object.assign(input, { value: text }).dispatchEvent(new Event('input')),
      text,
    );
  }

  /** Goes Back or Forward, and waits for the address to match. */
  async travel(distance, pattern) {
    await this.tab.evaluate((distance) => history.go(distance), distance);
    await this.reach(pattern);
    return this.settled();
  }

  async reach(pattern) {
    // The page may be unloading as it is asked.
    for (let attempt = 0; ; ++attempt) {
      try {
        return await until(
          this.tab,
          `the address ${pattern}`,
          (source) => new RegExp(source).test(location.href),
          pattern.source,
        );
      } catch (error) {
        if (attempt === 3 || error.message.startsWith('the page never had')) throw error;
      }
    }
  }

  picture(id) {
    const drawn = (id) =>
      new Promise((done) =>
        requestAnimationFrame(() => requestAnimationFrame(() => done(document.getElementById(id).toDataURL()))),
      );
    return this.tab.evaluate(drawn, id);
  }

  /** Checks that no bar cuts off a control, and takes a screenshot. */
  async look(name) {
    const findCutOff = () =>
      [...document.querySelectorAll('html, header, .bar, #detail, #item-body')]
        .filter((element) => element.scrollWidth > element.clientWidth)
        .map((element) => element.textContent);
    assert.deepEqual(await this.tab.evaluate(findCutOff), []);
    if (!this.screenshots) return;
    await this.picture('map-canvas');
    await this.tab.screenshot({ path: join(this.screenshots.folder, `${this.screenshots.prefix}-${name}.png`) });
  }
}
