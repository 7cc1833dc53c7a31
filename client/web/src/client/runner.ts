import { ConnectionError } from '../errors.js';
import type { Clock } from '../network/network.js';
import type { Client } from './client.js';
import type { Driver } from './driver.js';

interface Run {
  readonly isDone: (() => boolean) | undefined;
  resolve(): void;
  reject(error: unknown): void;
}

/** Steps a client for as long as a call of run() or runUntil() waits. All such calls share one loop. */
export class Runner {
  readonly #client: Client;
  readonly #driver: Driver;
  readonly #clock: Clock;
  readonly #runs = new Set<Run>();
  #isScheduled = false;

  constructor(client: Client, driver: Driver, clock: Clock) {
    this.#client = client;
    this.#driver = driver;
    this.#clock = clock;
  }

  run(isDone: (() => boolean) | undefined, mayConnect: boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      if (isDone?.()) return resolve();
      if (mayConnect && this.#client.state === 'Disconnected') void this.#client.connect();
      this.#runs.add({ isDone, resolve, reject });
      this.#schedule();
    });
  }

  #schedule(): void {
    if (this.#isScheduled || this.#runs.size === 0) return;
    this.#isScheduled = true;
    const clock = this.#clock;
    if (clock.requestFrame) clock.requestFrame(() => this.#step());
    else clock.setTimer(() => this.#step(), this.#client.loop.msToNextStep(clock.now()));
  }

  #step(): void {
    this.#isScheduled = false;
    const client = this.#client;
    try {
      // Systems get one more frame, to see Disconnected and perhaps to connect again.
      if (client.state === 'Disconnected') client.loop.isFrameForced = true;
      client.step();
      for (const run of this.#runs) if (this.#settle(run)) this.#runs.delete(run);
    } catch (error) {
      for (const { reject } of this.#runs) reject(error);
      this.#runs.clear();
    }
    this.#schedule();
  }

  /** Returns false if the run goes on. */
  #settle({ isDone, resolve, reject }: Run): boolean {
    const { outcome, isEndUnseen } = this.#driver;
    if (isDone?.()) {
      resolve();
      return true;
    }
    if (this.#client.state !== 'Disconnected' || (isEndUnseen && !this.#client.loop.paused)) return false;
    const { reason = 'ClientLeft', message = 'this client is not connected', wasConnected = false } = outcome ?? {};
    const isOrderly = reason === 'ClientLeft' || (wasConnected && reason === 'ServerShutDown');
    if (isOrderly && !isDone) resolve();
    else reject(new ConnectionError(reason, message));
    return true;
  }
}
