import { asDouble, asFloat, asSigned, halves } from '../protobuf/int64.js';

/** A double holds every integer up to this exactly. */
const maxSteps = 2 ** 52;
/** An angle is a float, and the float nearest to pi is slightly larger than pi. */
const halfTurn = Math.fround(Math.PI);
const turn = 2 * Math.PI;

/** Halves round away from zero. */
function nearest(value: number): number {
  const whole = Math.trunc(value);
  return whole + Math.trunc(2 * (value - whole)) + 0;
}

/** The equivalent angle in [-pi, pi]. */
export function wrapAngle(radians: number): number {
  const rest = radians % turn;
  return Math.abs(rest) > Math.PI ? rest - Math.sign(rest) * turn : rest;
}

/** Converts between a field's values and counts of its precision, with the same results as the server. */
export class Quantiser {
  /** Dividing by this is more exact: 35 / 100 is 0.35, but 35 * 0.01 is not. 0 means multiply by the precision. */
  readonly #stepsPerUnit: number = 0;
  /** Below this count, rounding errors are too small to reach another step. */
  readonly #safeSteps: number;

  constructor(
    readonly precision: number,
    readonly isFloat: boolean,
    readonly wraps: boolean,
  ) {
    const isSubnormal = precision < (isFloat ? 2 ** -126 : 2 ** -1022);
    this.#safeSteps = isSubnormal ? 0 : isFloat ? 2 ** 20 : 2 ** 49;
    const inverse = 1 / precision;
    if (precision >= 1 || inverse === Infinity) return;
    // 1 / 0.00001 comes out just below 100000.
    const whole = inverse < maxSteps ? nearest(inverse) : inverse;
    this.#stepsPerUnit = 1 / whole === precision ? whole : inverse;
  }

  /** NaN gives 0, and the result is clamped to 2^52 steps. */
  quantise(value: number): number {
    let real = this.isFloat ? Math.fround(value) : value;
    if (this.wraps && Math.abs(real) > halfTurn)
      real = Math.fround(Math.abs(real) < 1e6 ? real - turn * nearest(real / turn) : wrapAngle(real));
    const steps = real / this.precision;
    if (Math.abs(steps) < maxSteps) return nearest(steps);
    return Number.isNaN(steps) ? 0 : Math.sign(steps) * maxSteps;
  }

  /** The result quantises back to `steps`, if any value does. */
  dequantise(steps: number): number {
    let value = this.#stepsPerUnit !== 0 ? steps / this.#stepsPerUnit : steps * this.precision;
    if (this.wraps) value = Math.min(Math.max(value, -halfTurn), halfTurn);
    if (this.isFloat) value = Math.fround(value);
    return Math.abs(steps) < this.#safeSteps ? value : this.#settle(value, steps);
  }

  /** Replaces the first `count` counts of steps with their values. */
  dequantiseAll(numbers: Float64Array, count: number): void {
    const stepsPerUnit = this.#stepsPerUnit;
    const safeSteps = stepsPerUnit === 0 || this.wraps ? 0 : this.#safeSteps;
    const { isFloat } = this;
    for (let index = 0; index < count; index++) {
      const steps = numbers[index]!;
      if (Math.abs(steps) >= safeSteps) numbers[index] = this.dequantise(steps);
      else numbers[index] = isFloat ? Math.fround(steps / stepsPerUnit) : steps / stepsPerUnit;
    }
  }

  round(value: number): number {
    return this.dequantise(this.quantise(value));
  }

  /** Corrects an estimate that rounding has moved to an adjacent value. It has been through four roundings. */
  #settle(estimate: number, steps: number): number {
    const direction = this.quantise(estimate) < steps ? 1 : -1;
    for (let distance = 0, candidate = estimate; distance <= 4; distance++) {
      if (this.quantise(candidate) === steps) return candidate;
      candidate = this.#nextAfter(candidate, direction);
    }
    return estimate;
  }

  #nextAfter(value: number, direction: number): number {
    if (value === 0) return direction * (this.isFloat ? 2 ** -149 : Number.MIN_VALUE);
    if (value === direction * Infinity) return value;
    const change = direction * Math.sign(value);
    const view = this.isFloat ? asFloat : asDouble;
    view[0] = value;
    if (this.isFloat) halves[0]! += change;
    else asSigned[0]! += BigInt(change);
    return view[0];
  }
}
