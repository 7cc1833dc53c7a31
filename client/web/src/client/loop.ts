import { UsageError } from '../errors.js';

export interface LoopOptions {
  /** The default is 50. */
  readonly framesPerSecond?: number;
  /**
   * `Fixed`, the default, runs as many equal frames as are due. `Variable` runs one frame that covers the elapsed time.
   * `Semifixed` divides the elapsed time into equal frames of at most `maxDtMs`.
   */
  readonly stepType?: 'Fixed' | 'Variable' | 'Semifixed';
  /** The most frames in a `Fixed` step. Later steps catch up on the rest. The default is 5. */
  readonly maxFramesPerStep?: number;
  /** The longest frame in the other steps. The default is 40. */
  readonly maxDtMs?: number;
}

/** @internal */
export interface Step {
  readonly frames: number;
  readonly dtMs: number;
  readonly elapsedMs: number;
  readonly alpha: number;
}

/** A loop that falls further behind skips the lost time. */
const maxFramesBehind = 20;
/** Sums of milliseconds are not exact, and a frame must not be due by a rounding error. */
const slackMs = 1e-6;

const isPositive = (value: number): boolean => value > 0 && value < Infinity;

/** Decides how many frames each step runs. */
export class Loop {
  /** A paused client stays connected, but runs no frames. */
  paused = false;
  /** @internal Counts the times that game time has been paused or skipped. */
  interruptions = 0;
  /** @internal The next step runs a frame, even if none is due. */
  isFrameForced = false;
  readonly #options: Required<LoopOptions>;
  readonly #frameMs: number;
  #timeScale = 1;
  #lastStep: number | undefined;
  #lastEngineFrame: number | undefined;
  /** How far game time is behind the clock. */
  #lagMs = 0;

  /** @internal */
  constructor({ framesPerSecond = 50, stepType = 'Fixed', maxFramesPerStep = 5, maxDtMs = 40 }: LoopOptions = {}) {
    if (!isPositive(framesPerSecond)) throw new UsageError('framesPerSecond must be positive');
    if (!(maxFramesPerStep >= 1)) throw new UsageError('maxFramesPerStep must be at least 1');
    if (!isPositive(maxDtMs)) throw new UsageError('maxDtMs must be positive');
    if (!['Fixed', 'Variable', 'Semifixed'].includes(stepType))
      throw new UsageError('stepType must be Fixed, Variable or Semifixed');
    this.#options = { framesPerSecond, stepType, maxFramesPerStep, maxDtMs };
    this.#frameMs = 1000 / framesPerSecond;
  }

  get timeScale(): number {
    return this.#timeScale;
  }

  set timeScale(scale: number) {
    if (!isPositive(scale)) throw new UsageError('a time scale must be positive: `paused` stops time');
    this.#timeScale = scale;
  }

  /** @internal */
  advance(now: number): Step {
    const { stepType, maxFramesPerStep, maxDtMs } = this.#options;
    const frameMs = this.#frameMs;
    const elapsedMs = this.paused ? 0 : Math.max(now - (this.#lastStep ?? now), 0) * this.#timeScale;
    this.#lagMs = this.#lastStep === undefined ? frameMs : this.#lagMs + elapsedMs;
    this.#lastStep = now;
    const isStalled = this.#lagMs > frameMs * maxFramesBehind;
    if (this.paused || isStalled) this.interruptions++;
    if (!this.paused && (isStalled || (this.isFrameForced && this.#lagMs <= slackMs))) this.#lagMs = frameMs;
    this.isFrameForced &&= this.paused;

    let frames = 0;
    let dtMs = frameMs;
    if (!this.paused && this.#lagMs > slackMs) {
      const behind = this.#lagMs - slackMs;
      if (stepType === 'Fixed') frames = Math.min(Math.ceil(behind / frameMs), Math.floor(maxFramesPerStep));
      else frames = stepType === 'Variable' ? 1 : Math.ceil(behind / maxDtMs);
      if (stepType !== 'Fixed') dtMs = Math.min(this.#lagMs / frames, maxDtMs);
      this.#lagMs -= frames * dtMs;
    }
    const alpha = stepType === 'Fixed' ? Math.min(Math.max(1 + this.#lagMs / frameMs, 0), 1) : 1;
    return { frames, dtMs, elapsedMs, alpha };
  }

  /** @internal The length of a frame that an engine's loop begins now. */
  measureEngineFrame(now: number): number {
    const last = Math.max(this.#lastStep ?? -Infinity, this.#lastEngineFrame ?? -Infinity);
    this.#lastEngineFrame = now;
    const elapsedMs = last === -Infinity ? 0 : Math.max(now - last, 0) * this.#timeScale;
    if (elapsedMs <= this.#frameMs * maxFramesBehind) return elapsedMs;
    this.interruptions++;
    return this.#frameMs;
  }

  /** @internal */
  msToNextStep(now: number): number {
    if (this.#lastStep === undefined) return 0;
    const isFixed = this.#options.stepType === 'Fixed' && !this.paused;
    // A slowed game still draws at the full rate, and a frame is due only once the clock has passed game time.
    const period = isFixed ? Math.min(this.#frameMs, -this.#lagMs / this.#timeScale) : this.#frameMs;
    return Math.max(period + 0.001 - (now - this.#lastStep), 0);
  }
}
