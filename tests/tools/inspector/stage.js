// Runs Mayfly's programs and a browser in a scratch folder, for the page's tests and its benchmark.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { chromium } from 'playwright-core';

export class Stage {
  folder = mkdtempSync(join(tmpdir(), 'mayfly-'));
  /** Exceptions, dialogs and requests to anywhere else. */
  faults = [];
  #children = [];
  #environment = { ...process.env };
  #browser;

  constructor(binFolder) {
    this.bin = resolve(binFolder);
  }

  path(name) {
    return join(this.folder, name);
  }

  write(name, content) {
    writeFileSync(this.path(name), content);
    return name;
  }

  /** Returns its output. */
  run(program, ...args) {
    const options = { cwd: this.folder, env: this.#environment, encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe' };
    return execFileSync(join(this.bin, program), args, options);
  }

  /** Returns once it has printed something that matches. */
  start(pattern, program, ...args) {
    const child = spawn(resolve(this.bin, program), args, { cwd: this.folder, env: this.#environment });
    this.#children.push(child);
    const stop = async (signal) => {
      child.kill(signal);
      return (await once(child, 'exit'))[0];
    };
    let output = '';
    return new Promise((succeed, fail) => {
      for (const stream of [child.stdout, child.stderr]) {
        stream.on('data', (text) => {
          const match = pattern.exec((output += text));
          if (match) succeed({ url: match[0], input: child.stdin, stop, output: () => output });
        });
      }
      child.on('close', (status) => fail(new Error(`${program} ended with ${status}: ${output}`)));
    });
  }

  serve(program, ...args) {
    const scheme = process.env.TRANSPORT ?? 'tcp';
    const flags = ['--listen', `${scheme}://127.0.0.1:0`, '--drain-time', '0'];
    if (scheme !== 'tcp') {
      if (!existsSync(this.path('cert.pem'))) this.run('mayfly', 'cert');
      flags.push('--cert-file', 'cert.pem', '--key-file', 'key.pem');
      this.#environment.SSL_CERT_FILE = this.path('cert.pem');
    }
    return this.start(new RegExp(`${scheme}:\\S+(?=\\n)`), program, ...flags, ...args);
  }

  inspect(...args) {
    return this.start(/http:\S+(?=\n)/, 'mayfly', 'inspect', '--listen', '127.0.0.1:0', ...args);
  }

  async open(url) {
    const executablePath = process.env.CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
    this.#browser ??= await chromium.launch({ executablePath, args: ['--disable-gpu'] });
    const page = await this.#browser.newPage({ viewport: { width: 1440, height: 860 } });
    page.on('pageerror', (error) => this.faults.push(error.stack));
    page.on('dialog', (dialog) => this.faults.push(`a dialog: ${dialog.message()}`));
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) this.faults.push(`a request to ${request.url()}`);
    });
    await page.goto(url);
    await page.waitForSelector('body[data-tick]');
    return page;
  }

  async close() {
    await this.#browser?.close();
    for (const child of this.#children) child.kill('SIGKILL');
    rmSync(this.folder, { recursive: true, force: true });
  }
}

/** Waits until all views show what was last asked for, and returns the tick. */
export async function settled(page) {
  await page.waitForFunction(() => document.body.ariaBusy === 'false');
  return Number(await page.getAttribute('body', 'data-tick'));
}

export async function goToTick(page, tick) {
  await page.fill('#tick', String(tick));
  await page.press('#tick', 'Enter');
  await page.locator('#tick').blur();
  return settled(page);
}

/** Drags along the timeline, between two shares of its width. */
export async function scrub(page, from, to) {
  const { x, y, width, height } = await page.locator('#timeline-canvas').boundingBox();
  await page.mouse.move(x + from * width, y + height - 5);
  await page.mouse.down();
  await page.mouse.move(x + to * width, y + height - 5, { steps: 5 });
  await page.mouse.up();
  return settled(page);
}

export async function selectFromList(page, search) {
  await page.fill('#search', search);
  await settled(page);
  await page.locator('#entity-list .row').first().click();
  await settled(page);
}
