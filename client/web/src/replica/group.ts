import { check } from '../errors.js';
import type { Reader } from '../protobuf/reader.js';

export const batchSize = 64;

/** The low halves of the numbers that readGroup() has read, and then their high halves. */
export const numbers = new Int32Array(2 * batchSize);

/** Fills `numbers` from `start` on with up to 32 planes, which begin at bit `firstBit` of the input, and extends their sign. */
function gather(bytes: Uint8Array, firstBit: number, width: number, count: number, start: number): void {
  const out = numbers;
  const spare = 32 - width;
  const last = bytes.length - 1;
  const firstByte = Math.floor(firstBit / 8);
  // Eight rows at a time, and for those, eight planes at a time.
  for (let row = 0; row < count; row += 8) {
    const to = start + row;
    for (let base = 0; base < width; base += 8) {
      const planeCount = Math.min(width - base, 8);
      let first = 0;
      let second = 0;
      for (let plane = 0, bit = (firstBit & 7) + base * count + row; plane < planeCount; plane++, bit += count) {
        const at = firstByte + (bit >> 3);
        const bits = (bit & 7) === 0 ? bytes[at]! : (bytes[at]! | (bytes[Math.min(at + 1, last)]! << 8)) >> (bit & 7);
        // Each product has bit n of a nibble in the lowest bit of byte n.
        first |= (Math.imul(bits & 15, 0x204081) & 0x1010101) << plane;
        second |= (Math.imul((bits >> 4) & 15, 0x204081) & 0x1010101) << plane;
      }
      const kept = base === 0 ? 0 : -1;
      const extension = base + 8 >= width ? spare : 0;
      for (let lane = 0; lane < 4; lane++, first >>= 8, second >>= 8) {
        out[to + lane] = (((out[to + lane]! & kept) | ((first & 255) << base)) << extension) >> extension;
        out[to + lane + 4] = (((out[to + lane + 4]! & kept) | ((second & 255) << base)) << extension) >> extension;
      }
    }
  }
}

function extendSigns(count: number): void {
  for (let row = 0; row < count; row++) numbers[batchSize + row] = numbers[row]! >> 31;
}

/**
 * Reads `count` signed 64-bit numbers into `numbers`, as docs/wire-rows.md describes. Returns false if they all fit in
 * their low halves, and then leaves the high halves unset.
 */
export function readGroup(reader: Reader, count: number): boolean {
  const header = reader.count();
  check(header < 4 * 65);
  const width = header >> 2;
  const shift = (header & 2) !== 0 ? reader.count() : 0;
  check(shift < 64 && shift + width <= 64);

  const firstBit = 8 * reader.advance((width * count + 7) >> 3);
  if (width === 0) for (let row = 0; row < count; row++) numbers[row] = 0;
  else gather(reader.bytes, firstBit, Math.min(width, 32), count, 0);
  let isWide = width > 32 || shift !== 0;
  if (width > 32) gather(reader.bytes, firstBit + 32 * count, width - 32, count, batchSize);
  else if (isWide) extendSigns(count);

  const exceptions = (header & 1) !== 0 ? reader.count() : 0;
  check(exceptions <= count);
  for (let exception = 0; exception < exceptions; exception++) {
    const row = reader.count();
    check(row < count);
    reader.varint();
    reader.unzigzag();
    if (!isWide && (isWide = reader.high !== reader.low >> 31)) extendSigns(count);
    numbers[row] = reader.low;
    numbers[batchSize + row] = reader.high;
  }

  for (let row = 0; shift !== 0 && row < count; row++) {
    const low = numbers[row]!;
    const high = numbers[batchSize + row]!;
    numbers[batchSize + row] = shift < 32 ? (high << shift) | (low >>> (32 - shift)) : low << (shift - 32);
    numbers[row] = shift < 32 ? low << shift : 0;
  }
  return isWide;
}
