// Debian's Chromium or Firefox, with the throttling of hidden tabs left on.
import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import puppeteer from 'puppeteer-core';

const find = (program) => execFileSync('which', [program], { encoding: 'utf8' }).trim();

const launchOptions = {
  chromium: () => ({
    executablePath: process.env.CHROMIUM ?? find('chromium'),
    ignoreDefaultArgs: [
      '--disable-background-timer-throttling',
      '--disable-backgrounding-occluded-windows',
      '--disable-renderer-backgrounding',
    ],
    args: [
      // Timers slow to one a minute after 2 s, and not after 5 minutes.
      '--enable-features=IntensiveWakeUpThrottling:grace_period_seconds/2',
      '--disable-gpu',
      '--disable-component-update',
      ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    ],
  }),
  firefox: () => ({ browser: 'firefox', executablePath: process.env.FIREFOX ?? find('firefox-esr') }),
};

export class Browser {
  /** The pages' uncaught exceptions. */
  faults = [];
  #browser;

  static async launch(name) {
    const browser = new Browser();
    browser.#browser = await puppeteer.launch({
      ...launchOptions[name](),
      defaultViewport: { width: 960, height: 600 },
    });
    return browser;
  }

  /** A new tab hides the others of its window. */
  async openTab(url) {
    const page = await this.#browser.newPage();
    page.on('pageerror', (error) => {
      console.error(error);
      this.faults.push(error.stack ?? error);
    });
    await page.bringToFront();
    if (url !== undefined) await page.goto(url);
    return page;
  }

  close() {
    return this.#browser.close();
  }
}

/** Polls from outside, since a hidden page's own timers are slow. Returns the first truthy result. */
export async function until(page, what, condition, ...args) {
  for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(50)) {
    const result = await page.evaluate(condition, ...args);
    if (result) return result;
  }
  throw new Error(`the page never had ${what}`);
}
