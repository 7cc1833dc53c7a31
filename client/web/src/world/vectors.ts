import type { Quat, Vec3 } from '../generated/mayfly/standard.mayfly.js';

// Vec3 and Quat hold floats. Each result is rounded to them, so that a predicted pose equals the server's.
const { fround } = Math;

export const noRotation: Readonly<Quat> = { x: 0, y: 0, z: 0, w: 1 };

const vector = (x: number, y: number, z: number): Vec3 => ({ x: fround(x), y: fround(y), z: fround(z) });
const add = (a: Vec3, b: Vec3): Vec3 => vector(a.x + b.x, a.y + b.y, a.z + b.z);
const scale = (a: Vec3, factor: number): Vec3 => vector(a.x * factor, a.y * factor, a.z * factor);
const dot = (a: Vec3, b: Vec3): number => a.x * b.x + a.y * b.y + a.z * b.z;
const cross = (a: Vec3, b: Vec3): Vec3 => vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);

/** All zeros, which is a Quat's default, gives no rotation. */
export function normalized(rotation: Readonly<Quat>): Quat {
  const { x, y, z, w } = rotation;
  const size = Math.sqrt(dot(rotation, rotation) + w * w);
  return size > 0 && size < Infinity
    ? { ...vector(x / size, y / size, z / size), w: fround(w / size) }
    : { ...noRotation };
}

export function rotationAbout(axis: Readonly<Vec3>, radians: number): Quat {
  const size = Math.sqrt(dot(axis, axis)) || 1;
  const unit = vector(axis.x / size, axis.y / size, axis.z / size);
  return normalized({ ...scale(unit, Math.sin(radians / 2)), w: fround(Math.cos(radians / 2)) });
}

export function inverse(rotation: Readonly<Quat>): Quat {
  const { x, y, z, w } = normalized(rotation);
  return { x: -x, y: -y, z: -z, w };
}

/** The rotation that `inner` and then `outer` give. */
export function compose(outer: Readonly<Quat>, inner: Readonly<Quat>): Quat {
  const [left, right] = [normalized(outer), normalized(inner)];
  const axis = add(add(scale(right, left.w), scale(left, right.w)), cross(left, right));
  return { ...axis, w: fround(left.w * right.w - dot(left, right)) };
}

export function rotate(rotation: Readonly<Quat>, offset: Readonly<Vec3>): Vec3 {
  const unit = normalized(rotation);
  const turn = scale(cross(unit, offset), 2);
  return add(add(offset, scale(turn, unit.w)), cross(unit, turn));
}
