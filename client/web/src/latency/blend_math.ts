// Each function moves a value by `amount` times the change from `from` to `to`. A result that would not be finite
// leaves the value as it is.
import { wrapAngle } from '../schema/quantiser.js';

type Quaternion = readonly [x: number, y: number, z: number, w: number];

const identity: Quaternion = [0, 0, 0, 1];

export function shiftReal(value: number, from: number, to: number, amount: number, isFloat: boolean): number {
  const moved = value + amount * (to - from);
  const result = isFloat ? Math.fround(moved) : moved;
  return Number.isFinite(result) ? result : value;
}

/** It takes the short way round. */
export function shiftAngle(value: number, from: number, to: number, amount: number): number {
  const turn = amount * wrapAngle(to - from);
  const result = Math.fround(wrapAngle(value + turn));
  return turn !== 0 && Number.isFinite(result) ? result : value;
}

/** All zeros, which is a Quat's default, is the identity. */
function unitAt(floats: readonly number[], at: number): Quaternion {
  const [x, y, z, w] = [floats[at]!, floats[at + 1]!, floats[at + 2]!, floats[at + 3]!];
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  return length === 0 ? identity : [x / length, y / length, z / length, w / length];
}

function multiply([x, y, z, w]: Quaternion, [a, b, c, d]: Quaternion): Quaternion {
  return [
    w * a + x * d + y * c - z * b,
    w * b - x * c + y * d + z * a,
    w * c + x * b - y * a + z * d,
    w * d - x * a - y * b - z * c,
  ];
}

/** A fraction of a rotation, along the shortest arc. */
function partOf([x, y, z, w]: Quaternion, amount: number): Quaternion {
  const sine = Math.sqrt(x * x + y * y + z * z);
  if (sine === 0) return identity;
  const halfAngle = amount * Math.atan2(w < 0 ? -sine : sine, Math.abs(w));
  const scale = Math.sin(halfAngle) / sine;
  return [x * scale, y * scale, z * scale, Math.cos(halfAngle)];
}

/** Works in place, on the four floats from `at` on. */
export function shiftQuaternion(
  value: number[],
  from: readonly number[],
  to: readonly number[],
  amount: number,
  at: number,
): void {
  if (identity.every((_, part) => from[at + part] === to[at + part])) return;
  const [x, y, z, w] = unitAt(from, at);
  const turn = partOf(multiply(unitAt(to, at), [-x, -y, -z, w]), amount);
  const result = multiply(turn, unitAt(value, at));
  if (result.every(Number.isFinite)) result.forEach((part, index) => (value[at + index] = Math.fround(part)));
}
