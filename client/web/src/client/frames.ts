import { UsageError } from '../errors.js';
import type { ServerClock } from '../latency/server_clock.js';
import type { Core } from '../world/core.js';
import type { Driver } from './driver.js';
import type { Loop } from './loop.js';
import type { Frame, Schedule } from './schedule.js';

const frameHooks = ['preupdate', 'update', 'postupdate'] as const;
const engineBeginHooks = ['preupdate', 'update'] as const;
const engineEndHooks = ['postupdate'] as const;
const drawHooks = ['predraw', 'draw'] as const;

/** Runs the stages of each frame: receive, systems, send and clean up. The last two run even if a system throws. */
export class Frames {
  #frame: Frame = { number: 0, dt: 0, time: 0, alpha: 1, inEngineLoop: false };
  #number = 0;
  #time = 0;
  #isClockStarted = false;
  #interruptions = 0;

  constructor(
    readonly core: Core,
    readonly driver: Driver,
    readonly schedule: Schedule,
    readonly loop: Loop,
  ) {}

  /** Whether beginFrame() ran the latest frame. */
  get isInEngineLoop(): boolean {
    return this.#frame.inEngineLoop;
  }

  startClock(newest: number): ServerClock {
    const { serverClock } = this.driver;
    if (!this.#isClockStarted) serverClock.beginFrame(0, { first: 0, newest, isNewConnection: true });
    this.#isClockStarted = true;
    return serverClock;
  }

  step(): void {
    const { core, driver, loop, schedule } = this;
    this.#requireIdle();
    const { frames, dtMs, elapsedMs, alpha } = loop.advance(core.clock.now());
    // The world that connect() has announced may need more frames than are due.
    for (let frame = 0; (frame < frames || driver.isWorldUnseen) && !loop.paused; frame++) this.#runFrame(dtMs / 1000);
    if (frames === 0) driver.poller.wake();

    if (this.#isClockStarted) driver.serverClock.draw(alpha);
    schedule.beginPass('draw');
    core.phase = 'draw';
    try {
      schedule.run(drawHooks, {
        number: this.#number,
        dt: elapsedMs / 1000,
        time: this.#time,
        alpha,
        inEngineLoop: false,
      });
    } finally {
      core.phase = 'idle';
    }
  }

  beginEngineFrame(dt: number | undefined): Frame {
    this.#requireIdle();
    if (dt !== undefined && !(dt >= 0 && dt < Infinity)) throw new UsageError("a frame's dt must be 0 or more");
    const measured = this.loop.measureEngineFrame(this.core.clock.now()) / 1000;
    try {
      this.#open(dt ?? measured, true);
      this.schedule.run(engineBeginHooks, this.#frame);
    } catch (error) {
      this.#abandon(error);
    }
    return this.#frame;
  }

  endEngineFrame(): void {
    if (this.core.phase !== 'frame' || !this.#frame.inEngineLoop)
      throw new UsageError('endFrame() needs a beginFrame() before it');
    try {
      this.schedule.run(engineEndHooks, this.#frame);
    } catch (error) {
      this.#abandon(error);
    }
    this.#close();
  }

  #requireIdle(): void {
    if (this.core.phase !== 'idle') throw new UsageError('a frame or a drawing is already running: let it end first');
    this.core.outbox.refuseInsideGroup();
  }

  #runFrame(dt: number): void {
    try {
      this.#open(dt, false);
      this.schedule.run(frameHooks, this.#frame);
    } catch (error) {
      this.#abandon(error);
    }
    this.#close();
  }

  #open(dt: number, inEngineLoop: boolean): void {
    const { core, driver } = this;
    this.#frame = { number: this.#number, dt, time: this.#time, alpha: 1, inEngineLoop };
    core.phase = 'frame';
    try {
      driver.receive();
    } finally {
      core.publish();
    }
    const arrivals = driver.replication?.takeArrivals();
    if (this.#isClockStarted) {
      const { serverClock } = driver;
      const roundTripMs = arrivals && driver.connection?.stream.measureRoundTrip(core.clock.now());
      if (roundTripMs !== undefined) serverClock.addRoundTrip(roundTripMs / 1000);
      serverClock.mustResynchronize ||= this.#interruptions !== this.loop.interruptions;
      serverClock.beginFrame(dt, arrivals ?? { first: 0, newest: driver.lastTick, isNewConnection: false });
      // An engine's loop has no drawing to set the view.
      if (inEngineLoop) serverClock.draw(1);
    }
    this.#interruptions = this.loop.interruptions;
    this.schedule.beginPass(inEngineLoop ? 'engine' : 'frame');
  }

  #close(): void {
    const { core } = this;
    core.outbox.refuseInsideGroup();
    this.#number++;
    this.#time += this.#frame.dt;
    try {
      this.driver.send();
    } finally {
      core.clean();
      core.phase = 'idle';
    }
  }

  #abandon(error: unknown): never {
    try {
      this.#close();
    } catch {
      // The first exception is the cause.
    }
    throw error;
  }
}
