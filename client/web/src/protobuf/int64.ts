/** An exact 64-bit integer: a number if it is a safe integer, and otherwise a bigint. So `===` compares two. */
export type Int64 = number | bigint;

/** Views of the same eight bytes, for reinterpreting bits. */
export const halves = new Int32Array(2);
export const asFloat = new Float32Array(halves.buffer);
export const asDouble = new Float64Array(halves.buffer);
export const asSigned = new BigInt64Array(halves.buffer);
export const asUnsigned = new BigUint64Array(halves.buffer);

export function toInt64(value: bigint): Int64 {
  const number = Number(value);
  return Number.isSafeInteger(number) ? number : value;
}

/** Loads `halves` with the low 64 bits of `value`. */
export function split(value: Int64): void {
  if (typeof value === 'bigint') {
    asSigned[0] = value;
  } else {
    halves[0] = value;
    halves[1] = Math.floor(value / 2 ** 32);
  }
}

export function joinSigned(low: number, high: number): Int64 {
  if (high === low >> 31) return low;
  const number = high * 2 ** 32 + (low >>> 0);
  if (Number.isSafeInteger(number)) return number;
  halves[0] = low;
  halves[1] = high;
  return asSigned[0]!;
}

export function joinUnsigned(low: number, high: number): Int64 {
  if (high === 0 && low >= 0) return low;
  if (high >>> 21 === 0) return high * 2 ** 32 + (low >>> 0);
  halves[0] = low;
  halves[1] = high;
  return asUnsigned[0]!;
}

/** Adds a signed difference to an unsigned number, wrapping at 64 bits. */
export function addWrapping(value: Int64, difference: Int64): Int64 {
  if (typeof value === 'number' && typeof difference === 'number') {
    const sum = value + difference;
    if (sum >= 0 && sum <= Number.MAX_SAFE_INTEGER) return sum;
  }
  return toInt64(BigInt.asUintN(64, BigInt(value) + BigInt(difference)));
}

export function ascending(left: Int64, right: Int64): number {
  return left < right ? -1 : left > right ? 1 : 0;
}
