import { flattens, isFloating, isScalar, type Structure, type Value } from '../schema/fields.js';
import type { Immutable, Init, MessageType } from '../schema/types.js';
import { assignMessage, copyMessage, defaultMessage, sameValue } from '../schema/values.js';
import { shiftAngle, shiftQuaternion, shiftReal } from './blend_math.js';

/** A component's value, split for arithmetic. It is never changed. */
export interface State {
  /** The plain floats, including those of nested messages. */
  readonly floats: readonly number[];
  /** The other fields, with those floats at 0. Undefined for a type that has no others. */
  readonly rest: Value | undefined;
}

interface FloatField {
  readonly parents: readonly string[];
  readonly property: string;
  readonly isFloat: boolean;
}

/** A change that is drawn as a jump, and never halfway. */
export interface Teleports<T> {
  /** The distance in one tick, over all plain floats except rotations. */
  readonly fartherThan?: number;
  readonly when?: (from: Immutable<T>, to: Immutable<T>) => boolean;
}

/** The schema may be a server's, so the name alone is not enough. */
const isFloats = ({ name, fields }: Structure, wanted: string, count: number): boolean =>
  name === wanted &&
  fields.length === count &&
  fields.every(({ shape, type }) => shape === 'plain' && type === 'float');

function holderOf(value: Value, { parents }: FloatField): Value {
  for (let depth = 0; depth < parents.length; depth++) value = value[parents[depth]!] as Value;
  return value;
}

/** The arithmetic on one component's states. */
export class Blender {
  /** The type has floats inside lists, maps, optionals or oneofs, or might have. */
  hasInnerFloats = false;
  readonly #fields: FloatField[] = [];
  // Indices of the floats.
  readonly #reals: number[] = [];
  readonly #angles: number[] = [];
  readonly #quaternions: number[] = [];
  #hasRest = false;

  constructor(readonly type: Structure) {
    this.#addFields(type, []);
  }

  /** `value` must be valid. */
  read(value: Value): State {
    const floats = this.#fields.map((field) => {
      const number = holderOf(value, field)[field.property] as number;
      return field.isFloat ? Math.fround(number) : number;
    });
    const rest = this.#hasRest ? copyMessage(this.type, value) : undefined;
    if (rest) for (const field of this.#fields) holderOf(rest, field)[field.property] = 0;
    return { floats, rest };
  }

  /** `before` is the state that `target` has, which saves copying the fields that are not floats. */
  write({ floats, rest }: State, target: Value, before?: State): Value {
    if (rest && rest !== before?.rest) assignMessage(this.type, target, copyMessage(this.type, rest));
    const fields = this.#fields;
    for (let at = 0; at < fields.length; at++) holderOf(target, fields[at]!)[fields[at]!.property] = floats[at];
    return target;
  }

  toValue(state: State): Value {
    return this.write(state, defaultMessage(this.type));
  }

  /** Moves `value` by `amount` times the change from `from` to `to`. */
  shift(value: State, from: State, to: State, amount = 1): State {
    if (amount === 0) return value;
    const floats = value.floats.slice();
    const [start, end] = [from.floats, to.floats];
    for (const at of this.#reals)
      floats[at] = shiftReal(floats[at]!, start[at]!, end[at]!, amount, this.#fields[at]!.isFloat);
    for (const at of this.#angles) floats[at] = shiftAngle(floats[at]!, start[at]!, end[at]!, amount);
    for (const at of this.#quaternions) shiftQuaternion(floats, start, end, amount, at);
    return { floats, rest: value.rest };
  }

  /** Interpolates from `from` at 0 to `to` at 1, and extrapolates beyond. The other fields switch at 1. */
  blend(from: State, to: State, fraction: number): State {
    return fraction < 1 ? this.shift(from, from, to, fraction) : this.shift(to, from, to, fraction - 1);
  }

  distance(from: State, to: State): number {
    let sum = 0;
    for (const at of this.#reals) {
      const length = to.floats[at]! - from.floats[at]!;
      if (Number.isFinite(length)) sum += length * length;
    }
    return Math.sqrt(sum);
  }

  /** Whether there is anything to blend between the two. */
  hasMotion(from: State, to: State): boolean {
    return this.shift(from, from, to).floats.some((moved, at) => moved !== from.floats[at]);
  }

  isTeleport({ fartherThan = Infinity, when }: Teleports<unknown>, from: State, to: State): boolean {
    return (fartherThan < Infinity && this.distance(from, to) > fartherThan) || this.isRuled(when, from, to);
  }

  isRuled(when: Teleports<unknown>['when'], from: State, to: State): boolean {
    return when?.(this.toValue(from), this.toValue(to)) ?? false;
  }

  #addFields(message: Structure, parents: readonly string[]): void {
    const isAngle = isFloats(message, 'mayfly.Angle', 1);
    const isQuaternion = isFloats(message, 'mayfly.Quat', 4);
    if (isAngle || isQuaternion) (isAngle ? this.#angles : this.#quaternions).push(this.#fields.length);
    for (const field of message.fields) {
      const { property } = field;
      if (flattens(field)) {
        this.#addFields(field.message, [...parents, property]);
      } else if (field.shape === 'plain' && isFloating(field)) {
        if (!isAngle && !isQuaternion) this.#reals.push(this.#fields.length);
        this.#fields.push({ parents, property, isFloat: field.type === 'float' });
      } else {
        this.#hasRest = true;
        this.hasInnerFloats ||= isScalar(field) ? isFloating(field) : field.message !== undefined;
      }
    }
  }
}

export const sameState = (left: State, right: State): boolean =>
  left === right || (sameValue(left.floats, right.floats) && sameValue(left.rest, right.rest));

/** Hides jumps in a value, by keeping each as an offset that decays to zero. */
export class ErrorSmoother {
  /** The part of the offset that is left, from 1 to 0. */
  weight = 0;
  #shown!: State;
  #actual!: State;

  constructor(readonly blender: Blender) {}

  absorb(beforeJump: State, afterJump: State): void {
    this.#shown = this.apply(beforeJump);
    this.#actual = afterJump;
    this.weight = 1;
  }

  /** Absorbs the jump, unless it is to be seen. */
  absorbUnless(snaps: boolean, beforeJump: State, afterJump: State): void {
    if (snaps) this.weight = 0;
    else this.absorb(beforeJump, afterJump);
  }

  fade(dt: number, timeConstant: number): void {
    const unnoticeable = 1e-3;
    if (this.weight === 0) return;
    this.weight = timeConstant > 0 ? this.weight * Math.exp(-dt / timeConstant) : 0;
    if (this.weight < unnoticeable) this.weight = 0;
  }

  apply(value: State): State {
    return this.weight === 0 ? value : this.blender.shift(value, this.#actual, this.#shown, this.weight);
  }
}

const blenders = new WeakMap<Structure, Blender>();

export function blenderOf(type: Structure): Blender {
  let blender = blenders.get(type);
  if (!blender) blenders.set(type, (blender = new Blender(type)));
  return blender;
}

/** Blends two values as interpolation does: plain floats move, rotations the short way, and the rest switches at 1. */
export function blend<T>(type: MessageType<T>, from: Init<NoInfer<T>>, to: Init<NoInfer<T>>, fraction: number): T {
  const blender = blenderOf(type.structure);
  const [start, end] = [blender.read(type.create(from) as Value), blender.read(type.create(to) as Value)];
  return blender.toValue(blender.blend(start, end, fraction)) as T;
}
