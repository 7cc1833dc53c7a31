// Real servers, on loopback.
import { Client, webSocketNetwork, type ClientOptions, type Link, type LinkEvents, type Network } from '@mayfly/client';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { TestContext } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { descriptorsFile, program } from './paths.js';

export function scratchFolder(test: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), 'mayfly-web-'));
  test.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

export interface Server {
  readonly url: string;
  /** Shuts it down, and returns its standard output. */
  stop(signal?: NodeJS.Signals): Promise<string>;
  readonly output: Promise<string>;
}

export async function startProgram(test: TestContext, name: string, flags: readonly string[]): Promise<Server> {
  const listens = flags.some((flag) => flag.startsWith('--listen')) ? [] : ['--listen=ws://127.0.0.1:0'];
  const child = spawn(program(name), [...listens, ...flags], { timeout: 100_000 });
  test.after(() => child.kill('SIGKILL'));
  let text = '';
  child.stdout.on('data', (bytes) => (text += bytes));
  const output = once(child, 'close').then(() => text);
  const log: string[] = [];
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => {
      log.push(line);
      if (line.includes('listening on')) resolve(line.split(' ').at(-1)!);
    });
    output.then(() => reject(new Error(log.join('\n'))), reject);
  });
  return { url, output, stop: (signal) => (child.kill(signal), output) };
}

/** The stock server with one of the generated schemas, and the clients that a test has added. */
export class Stage {
  readonly clients: Client[] = [];
  /** What the clients have logged. */
  readonly log: string[] = [];
  server!: Server;

  static async start(test: TestContext, schema: string, entities: object[] = [], flags: string[] = []): Promise<Stage> {
    const stage = new Stage();
    const world = join(scratchFolder(test), 'world.json');
    writeFileSync(world, JSON.stringify({ entities }));
    // A busy machine must not end a worker's authority.
    const patient = ['--worker-timeout=60', '--handover-timeout=60', '--tick-rate=250'];
    const settings = ['--dev', `--schema=${descriptorsFile(schema)}`, `--world=${world}`, ...patient, ...flags];
    stage.server = await startProgram(test, 'mayfly-server', settings);
    test.after(() => stage.clients.forEach((client) => client.disconnect()));
    return stage;
  }

  add(joinPayload: string, options: ClientOptions = {}): Client {
    const note = (line: string): void => void this.log.push(line);
    const logger = { warn: note, error: note };
    const client = new Client({
      url: this.server.url,
      joinPayload,
      logger,
      loop: { stepType: 'Variable' },
      ...options,
    });
    this.clients.push(client);
    return client;
  }

  async join(joinPayload: string, options: ClientOptions = {}): Promise<Client> {
    const client = this.add(joinPayload, options);
    await client.connect();
    client.step();
    return client;
  }

  /** Steps the clients until `isDone`. */
  async until(isDone: () => unknown, clients = this.clients): Promise<void> {
    for (const deadline = Date.now() + 30_000; !isDone(); await sleep(1)) {
      if (Date.now() > deadline) throw new Error(`this never came true: ${isDone}\n${this.log.join('\n')}`);
      for (const client of clients) client.step();
    }
  }

  /** Steps the clients until the promise has settled. */
  async settle<T>(promise: Promise<T>): Promise<T> {
    let isSettled = false;
    const note = (): void => void (isSettled = true);
    promise.then(note, note);
    await this.until(() => isSettled);
    return promise;
  }
}

/** An Access, as a world file has it, that makes one identity the writer of some components. */
export function writtenBy(name: string, ...components: string[]): object {
  const rule = { write: { any_of: [`identity:${name}`] } };
  return { 'mayfly.Access': { components: Object.fromEntries(components.map((component) => [component, rule])) } };
}

/** WebSockets that a test can cut. */
export class CuttableNetwork implements Network {
  readonly #sockets = webSocketNetwork();
  #latest: { link: Link; events: LinkEvents } | undefined;
  linkCount = 0;

  connect(url: string, events: LinkEvents): Link {
    this.linkCount++;
    this.#latest = { link: this.#sockets.connect(url, events), events };
    return this.#latest.link;
  }

  cut(): void {
    this.#latest?.link.abort?.();
    this.#latest?.events.close('the test cut the link');
  }
}
